#!/bin/sh
# Kbuild's $(MAKE) when few files have changed. It enters only the folders listed beside it.
folder= builtin=
for argument; do
	case $argument in
	obj=*) folder=${argument#obj=} ;;
	need-builtin=1) builtin=yes ;;
	esac
done
if [ "$builtin" ] && ! grep -qxF -- "${folder%/}" "${0%/*}/folders"; then
	exit 0
fi
exec make "$@"
