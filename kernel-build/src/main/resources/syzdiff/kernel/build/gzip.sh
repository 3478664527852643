#!/bin/sh
# Kbuild asks for the best compression, which takes several times as long as the fastest.
PATH=${PATH#*:}
[ "$*" = "-n -f -9" ] && set -- -n -f -1
exec gzip "$@"
