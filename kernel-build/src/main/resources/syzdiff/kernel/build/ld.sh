#!/bin/sh
PATH=${PATH#*:}
helper=drivers/syz_diff

# vmlinux.o is only inspected, unless the kernel is linked from it. Nine tenths of it would be
# debug information.
case " $* " in
*" -r -o vmlinux.o "*)
	grep -qE '^CONFIG_(LTO_CLANG|X86_KERNEL_IBT|KLP_BUILD)=y' .config || set -- --strip-debug "$@"
	;;
esac

# Each __wrap_NAME of the fake device helper takes the place of NAME.
case " $* " in
*" vmlinux.a "*)
	[ ! -d source/$helper ] || set -- $(nm $helper/built-in.a | sed -n 's/.* T __wrap_/--wrap=/p') "$@"
	;;
esac
exec "${0##*/}" "$@"
