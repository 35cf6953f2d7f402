#!/bin/sh
# VideoEvent, Table 2: all events or the top five, whole or sampled, on the EgoSchema subset.
. "$(dirname "$0")/common.sh"
experiment videoevent --set events=all,5 --set stride=1,2 --set prompt=flat --set background=none "$@"
