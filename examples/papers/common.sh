# Read by the other scripts. docs/planning.md has the variables.
set -eu
: "${QUESTIONS:?Set QUESTIONS to the question file}" "${MODEL:?Set MODEL to a model id, or to a name in vidqa.yaml}"

# experiment METHODS [FLAG...]
experiment() {
  # VIDQA is not quoted, so that it can be "npx vidqa".
  ${VIDQA:-vidqa} "${ACTION:-run}" "$@" --questions "$QUESTIONS" --model "$MODEL" \
    ${ANSWERS:+--answers "$ANSWERS"} ${CAPTIONS:+--captions "$CAPTIONS"} ${VIDEOS:+--videos "$VIDEOS"}
}

# For experiments that are not about the background: without videos, they do without it.
if [ -n "${VIDEOS:-}" ]; then background=peak; else background=none; fi
