#!/bin/sh
# VideoEvent, Table 1: the methods side by side, on EgoSchema or NExT-QA.
# For the few-shot VideoTree, add --set examples=6.
. "$(dirname "$0")/common.sh"
experiment videoevent,llovi,videoagent,videotree,langrepo \
  --set videoevent.background="$background" --set prompt=flat,events "$@"
