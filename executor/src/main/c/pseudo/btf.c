#include "pseudo/btf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/btf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/system.h"

// BTF_KIND_DECL_TAG and BTF_KIND_ENUM64, which older headers lack.
#define TYPE_KIND_DECLARATION_TAG 17
#define TYPE_KIND_WIDE_ENUM 19

static const struct btf_header *read_kernel_types(void)
{
	int fd = open("/sys/kernel/btf/vmlinux", O_RDONLY);
	if (fd < 0)
		return NULL;
	struct stat file = {0};
	fstat(fd, &file);
	char *bytes = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	off_t filled = 0;
	for (ssize_t got; bytes != MAP_FAILED && (got = read(fd, bytes + filled, file.st_size - filled)) > 0;)
		filled += got;
	close_quietly(fd);
	if (bytes == MAP_FAILED)
		return NULL;
	if (filled == file.st_size)
		return (const void *)bytes;
	munmap(bytes, file.st_size);
	errno = EIO;
	return NULL;
}

// What follows a type's common part.
static size_t type_details_size(const struct btf_type *type)
{
	size_t members = BTF_INFO_VLEN(type->info);
	switch (BTF_INFO_KIND(type->info)) {
	case BTF_KIND_INT:
	case BTF_KIND_VAR:
	case TYPE_KIND_DECLARATION_TAG:
		return sizeof(uint32_t);
	case BTF_KIND_ARRAY:
		return sizeof(struct btf_array);
	case BTF_KIND_ENUM:
	case BTF_KIND_FUNC_PROTO:
		return members * 2 * sizeof(uint32_t);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_DATASEC:
	case TYPE_KIND_WIDE_ENUM:
		return members * 3 * sizeof(uint32_t);
	default:
		return 0;
	}
}

long syz_btf_id_by_name(long name)
{
	// Megabytes that never change. Threads that race here only read them twice.
	static const struct btf_header *_Atomic kernel_types;
	const struct btf_header *header = kernel_types ? kernel_types : read_kernel_types();
	if (!header)
		return -1;
	kernel_types = header;
	const char *sections = (const char *)header + header->hdr_len;
	long id = 1;
	for (size_t at = 0; at + sizeof(struct btf_type) <= header->type_len; id++) {
		const struct btf_type *type = (const void *)(sections + header->type_off + at);
		if (type->name_off && type->name_off < header->str_len &&
		    strcmp(sections + header->str_off + type->name_off, (const char *)name) == 0)
			return id;
		at += sizeof(*type) + type_details_size(type);
	}
	errno = ENOENT;
	return -1;
}
