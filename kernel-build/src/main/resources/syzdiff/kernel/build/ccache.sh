#!/bin/sh
# Stands in for the compiler under its name, so that Kbuild's commands stay the same.
PATH=${PATH#*:}
unset CCACHE_DISABLE
exec ccache "${0##*/}" "$@"
