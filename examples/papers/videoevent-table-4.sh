#!/bin/sh
# VideoEvent, Table 4: the background frame, on the EgoSchema subset. It needs VIDEOS.
. "$(dirname "$0")/common.sh"
experiment videoevent --set background=none,middle,peak --set prompt=flat "$@"
