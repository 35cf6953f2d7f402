"""Drives Inspect AI: python inspect_task.py JOBS_FILE MODEL BASE_URL SET_UP LOG_FOLDER"""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.solver import solver
from inspect_ai.util import collect

jobs_file, model, base_url, set_up, log_folder = sys.argv[1:]
concurrency = json.loads(set_up)["concurrency"]
cache = json.loads(set_up).get("cache", False)
with open(jobs_file, encoding="utf-8") as file:
    jobs = json.load(file)


@solver
def relevance_then_answer():
    async def solve(state, generate):
        prompts = jobs[state.sample_id - 1]["relevance"]
        await collect(*(get_model().generate(prompt, cache=cache) for prompt in prompts))
        return await generate(state, cache=cache)

    return solve


[log] = eval(
    Task(dataset=[Sample(input=job["answer"]) for job in jobs], solver=relevance_then_answer()),
    model=f"openai-api/bench/{model}",
    model_base_url=base_url,
    temperature=0,
    max_connections=concurrency,
    # Enough questions to fill the connections: more of them only queue.
    max_samples=2 + concurrency // (1 + len(jobs[0]["relevance"])),
    log_dir=log_folder,
    # These only feed live views.
    log_realtime=False,
    display="none",
)
sys.exit(None if log.status == "success" else str(log.error))
