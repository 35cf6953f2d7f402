# Temporal's dynamic configuration. A worker may take an activity straight from its own workflow task.
system.enableActivityEagerExecution:
  - value: true
