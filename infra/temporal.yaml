# Temporal's dynamic configuration. A worker may take an activity straight from its own workflow task.
system.enableActivityEagerExecution:
  - value: true
# Runs take turns at a model's task queue.
matching.enableFairness:
  - value: true
