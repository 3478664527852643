// The code is 64-bit words, written by Bytecode.java:
//
//   END
//   CLEAR               address size
//   STORE | format << 8 address value
//   COPY                address bytes
//   CHECKSUM            address seed count {address size}
//   SYSCALL             number  call
//   PSEUDO_CALL         bytes   call
//   CAPTURE             count {address size}, for the next call
//   POISON              byte
//   PREEMPT             address in the kernel, for the next call
//
//   call:   async fail_nth reruns patience variable count {value} count {address format variable}
//   value:  0 constant | variable + 1, fallback divisor addend
//   bytes:  size, then the bytes padded to a word
//   format: size | encoding << 8 | bit offset << 16 | bit width << 24

#include "agent/interpreter.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "agent/poison.h"
#include "runtime/formats.h"
#include "runtime/memory.h"

#define MAX_VARIABLES 1024

enum operation { OP_END, OP_CLEAR, OP_STORE, OP_COPY, OP_CHECKSUM, OP_SYSCALL, OP_PSEUDO_CALL, OP_CAPTURE, OP_POISON,
		 OP_PREEMPT };
enum encoding { NATIVE, SWAPPED, DECIMAL, HEX, OCTAL };

static struct {
	const uint64_t *cursor;
	uint32_t next_call;
	// A variable is set if it carries the number of the current program.
	unsigned program;
	struct {
		atomic_uint program;
		uint64_t value;
	} variables[MAX_VARIABLES];
} state;

void interpreter_start(const uint64_t *code)
{
	state.cursor = code;
	state.next_call = 0;
	state.program++;
}

static uint64_t next_word(void)
{
	return *state.cursor++;
}

static const void *next_bytes(uint64_t *size)
{
	*size = next_word();
	const void *bytes = state.cursor;
	state.cursor += (*size + 7) / 8;
	return bytes;
}

static uint64_t next_value(void)
{
	uint64_t source = next_word(), constant = next_word();
	if (source == 0)
		return constant;
	uint64_t variable = source - 1, divisor = next_word(), addend = next_word();
	if (variable >= MAX_VARIABLES || state.variables[variable].program != state.program)
		return constant;
	return state.variables[variable].value / (divisor ? divisor : 1) + addend;
}

static void set_variable(uint64_t variable, uint64_t value)
{
	if (variable < MAX_VARIABLES) {
		state.variables[variable].value = value;
		state.variables[variable].program = state.program;
	}
}

static void run_store(uint64_t format)
{
	uint8_t size = format, encoding = format >> 8, offset = format >> 16, width = format >> 24;
	uint64_t address = next_word(), value = next_value();
	if (encoding >= DECIMAL)
		store_digits(address, encoding == DECIMAL ? 10 : encoding == HEX ? 16 : 8, value);
	else if (width)
		store_bits(address, size, encoding == SWAPPED, offset, width, value);
	else
		store(address, size, encoding == SWAPPED ? big_endian(size, value) : value);
}

static void run_checksum(void)
{
	uint64_t field = next_word(), sum = next_word();
	for (uint64_t ranges = next_word(); ranges > 0; ranges--) {
		uint64_t address = next_word();
		sum = checksum_add(sum, address, next_word());
	}
	store_checksum(field, sum);
}

static void read_call(struct call *call)
{
	call->index = state.next_call++;
	call->async = next_word();
	call->fail_nth = next_word();
	call->reruns = next_word();
	call->patience_millis = next_word();
	call->result_variable = next_word();
	uint64_t count = next_word();
	for (uint64_t i = 0; i < count || i < MAX_ARGS; i++) {
		uint64_t value = i < count ? next_value() : 0;
		if (i < MAX_ARGS)
			call->args[i] = value;
	}
	call->loads = state.cursor;
	state.cursor += 1 + 3 * call->loads[0];
}

bool interpreter_next(struct call *call)
{
	call->capture = NULL;
	call->preempt_at = 0;
	for (;;) {
		uint64_t word = next_word(), address, size;
		switch (word & 0xff) {
		case OP_CLEAR:
			address = next_word();
			clear_pages(address, next_word());
			break;
		case OP_STORE:
			run_store(word >> 8);
			break;
		case OP_COPY: {
			address = next_word();
			const void *bytes = next_bytes(&size);
			store_bytes(address, bytes, size);
			break;
		}
		case OP_CHECKSUM:
			run_checksum();
			break;
		case OP_CAPTURE:
			call->capture = state.cursor;
			state.cursor += 1 + 2 * call->capture[0];
			break;
		case OP_PREEMPT:
			call->preempt_at = next_word();
			break;
		case OP_POISON:
			poison_heap(next_word());
			break;
		case OP_SYSCALL:
			call->is_pseudo = false;
			call->number = next_word();
			read_call(call);
			return true;
		case OP_PSEUDO_CALL:
			call->is_pseudo = true;
			call->number = -1;
			call->pseudo = pseudo_call_find(next_bytes(&size));
			read_call(call);
			return true;
		default:
			state.cursor--;
			return false;
		}
	}
}

static long invoke_pseudo_call(pseudo_call function, const long *a)
{
	volatile long value = -1;
	volatile int error = EFAULT;
	errno = 0;
	GUARDED(value = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]), error = errno);
	errno = error ? error : EINVAL;
	return value;
}

long interpreter_invoke(const struct call *call)
{
	const long *a = call->args;
	if (!call->is_pseudo)
		return syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
	if (call->pseudo)
		return invoke_pseudo_call(call->pseudo, a);
	errno = ENOSYS;
	return -1;
}

void interpreter_keep_results(const struct call *call, long value)
{
	set_variable(call->result_variable, value);
	const uint64_t *entry = call->loads + 1;
	for (uint64_t i = 0; i < call->loads[0]; i++, entry += 3) {
		uint8_t size = entry[1], encoding = entry[1] >> 8;
		uint64_t loaded;
		if (load(entry[0], size, &loaded))
			set_variable(entry[2], encoding == SWAPPED ? big_endian(size, loaded) : loaded);
	}
}
