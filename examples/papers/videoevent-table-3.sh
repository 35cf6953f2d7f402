#!/bin/sh
# VideoEvent, Table 3: the smoothing window, on all of EgoSchema.
# The table's caption counts suggest whole windows only: for that, add --set edges=full.
. "$(dirname "$0")/common.sh"
experiment videoevent --set window=5,7,11,13,15 --set background="$background" "$@"
