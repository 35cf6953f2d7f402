#!/bin/sh
# VideoEvent, Table 5: other methods with and without the background, on the EgoSchema subset. It needs VIDEOS.
. "$(dirname "$0")/common.sh"
experiment llovi,videoagent,videotree --set background=none,peak "$@"
