#!/bin/sh
# vmlinux.o is only inspected, unless the kernel is linked from it. Nine tenths of it would be
# debug information.
PATH=${PATH#*:}
case " $* " in
*" -r -o vmlinux.o "*)
	grep -qE '^CONFIG_(LTO_CLANG|X86_KERNEL_IBT|KLP_BUILD)=y' .config || set -- --strip-debug "$@"
	;;
esac
exec ld "$@"
