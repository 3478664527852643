#include "pseudo/uring.h"

#include <errno.h>
#include <linux/io_uring.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/system.h"

// IORING_SETUP_SQE128, _CQE32 and _NO_SQARRAY, which older headers lack.
#define RING_WIDE_REQUESTS (1u << 10)
#define RING_WIDE_COMPLETIONS (1u << 11)
#define RING_NO_INDEX_ARRAY (1u << 16)

// Descriptions tag the requests that open a file with one of these.
#define OPEN_TAG 0x12345
#define OTHER_OPEN_TAG 0x23456

static size_t ring_request_size(const struct io_uring_params *params)
{
	return sizeof(struct io_uring_sqe) << !!(params->flags & RING_WIDE_REQUESTS);
}

static size_t ring_completion_size(const struct io_uring_params *params)
{
	return sizeof(struct io_uring_cqe) << !!(params->flags & RING_WIDE_COMPLETIONS);
}

static atomic_uint *ring_word(long ring, uint32_t offset)
{
	return (atomic_uint *)(ring + offset);
}

static long map_ring_part(int fd, size_t size, off_t part)
{
	return (long)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, part);
}

long syz_io_uring_setup(long entries, long params, long saved_out, long ring_out, long requests_out)
{
	int fd = syscall(SYS_io_uring_setup, entries, params);
	if (fd < 0)
		return -1;
	// A copy, since later calls may put their own data where the original is.
	struct io_uring_params *saved =
		mmap(NULL, sizeof(*saved), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (saved == MAP_FAILED) {
		close_quietly(fd);
		return -1;
	}
	memcpy(saved, (const void *)params, sizeof(*saved));
	// One mapping holds both queues.
	size_t submissions_end = saved->sq_off.array + saved->sq_entries * sizeof(uint32_t);
	size_t completions_end = saved->cq_off.cqes + saved->cq_entries * ring_completion_size(saved);
	size_t ring_size = submissions_end > completions_end ? submissions_end : completions_end;
	*(long *)saved_out = (long)saved;
	*(long *)ring_out = map_ring_part(fd, ring_size, IORING_OFF_SQ_RING);
	*(long *)requests_out = map_ring_part(fd, saved->sq_entries * ring_request_size(saved), IORING_OFF_SQES);
	return fd;
}

long syz_io_uring_submit(long saved, long ring, long requests, long request)
{
	const struct io_uring_params *params = (const void *)saved;
	atomic_uint *tail = ring_word(ring, params->sq_off.tail);
	uint32_t slot = *tail & (params->sq_entries - 1);
	memcpy((char *)requests + slot * ring_request_size(params), (const void *)request, ring_request_size(params));
	if (!(params->flags & RING_NO_INDEX_ARRAY))
		ring_word(ring, params->sq_off.array)[slot] = slot;
	++*tail;
	return 0;
}

long syz_io_uring_complete(long saved, long ring)
{
	const struct io_uring_params *params = (const void *)saved;
	atomic_uint *head = ring_word(ring, params->cq_off.head);
	if (*head == *ring_word(ring, params->cq_off.tail)) {
		errno = EAGAIN;
		return -1;
	}
	uint32_t slot = *head & (params->cq_entries - 1);
	const struct io_uring_cqe *completion =
		(const void *)(ring + params->cq_off.cqes + slot * ring_completion_size(params));
	int result = completion->res;
	bool opened = completion->user_data == OPEN_TAG || completion->user_data == OTHER_OPEN_TAG;
	++*head;
	if (opened && result >= 0)
		return result;
	errno = result < 0 ? -result : EBADF;
	return -1;
}

long syz_io_uring_modify_offsets(long saved, long ring, long field, long value)
{
	if ((size_t)field > sizeof(struct io_uring_params) - sizeof(uint32_t)) {
		errno = EINVAL;
		return -1;
	}
	*ring_word(ring, *(const uint32_t *)(saved + field)) = value;
	return 0;
}
