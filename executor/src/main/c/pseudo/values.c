#include "pseudo/values.h"

#include <cpuid.h>
#include <errno.h>
#include <string.h>

#define PROTECTION_KEYS 16

long syz_create_resource(long value)
{
	return value;
}

long syz_memcpy_off(long to, long to_offset, long from, long from_offset, long size)
{
	memmove((char *)to + to_offset, (const char *)from + from_offset, size);
	return 0;
}

long syz_pkey_set(long key, long rights)
{
	unsigned eax, ebx, ecx = 0, edx, all_rights;
	if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSPKE)) {
		errno = EOPNOTSUPP;
		return -1;
	}
	// Key 0 guards our own stack.
	unsigned shift = (unsigned long)key % PROTECTION_KEYS * 2;
	if (shift == 0) {
		errno = EINVAL;
		return -1;
	}
	__asm__ volatile("rdpkru" : "=a"(all_rights) : "c"(0) : "rdx");
	all_rights = (all_rights & ~(3u << shift)) | (unsigned)(rights & 3) << shift;
	__asm__ volatile("wrpkru" : : "a"(all_rights), "c"(0), "d"(0) : "memory");
	return 0;
}
