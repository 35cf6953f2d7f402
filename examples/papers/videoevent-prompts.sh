#!/bin/sh
# VideoEvent: captions in one flat list, against captions under numbered events.
. "$(dirname "$0")/common.sh"
experiment videoevent --set prompt=flat,events --set background="$background" "$@"
