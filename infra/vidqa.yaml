# Read by every worker. Give the same file to the command that starts a run: VIDQA_CONFIG=infra/vidqa.yaml
store: s3://vidqa/store
models:
  llava:
    id: llava-hf/llava-v1.6-mistral-7b-hf
    # Part of the key of every stored reply. Change it when the weights or the server change.
    revision: vllm-0.23.0
    baseUrl: http://vllm:8000/v1
    apiKeyEnv: VLLM_API_KEY
    dedicated: true
    rawLogits: true
    concurrency: 32
