#include "pseudo/inflate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// The largest images among syzkaller's seeds have 128 MiB.
#define MAX_INFLATED_SIZE (132ul << 20)

#define INFLATE_WINDOW 32768
#define MAX_CODE_BITS 15
#define LITERAL_SYMBOLS 288
#define DISTANCE_SYMBOLS 32
#define END_OF_BLOCK 256

struct inflater {
	const uint8_t *input;
	size_t input_bits, bits_read;
	int fd, error;
	size_t written, trailing_zeros;
	uint8_t window[INFLATE_WINDOW];
};

// A canonical Huffman code: how many codes have each length, and their symbols in order.
struct prefix_code {
	uint16_t counts[MAX_CODE_BITS + 1];
	uint16_t symbols[LITERAL_SYMBOLS];
};

static unsigned take_bits(struct inflater *z, unsigned count)
{
	if (z->bits_read + count > z->input_bits) {
		z->error = EINVAL;
		return 0;
	}
	unsigned value = 0;
	for (unsigned i = 0; i < count; i++, z->bits_read++)
		value |= (z->input[z->bits_read / 8] >> z->bits_read % 8 & 1) << i;
	return value;
}

static void build_code(struct prefix_code *code, const uint8_t *lengths, unsigned count)
{
	unsigned filled = 0;
	for (unsigned length = 1; length <= MAX_CODE_BITS; length++) {
		unsigned before = filled;
		for (unsigned symbol = 0; symbol < count; symbol++) {
			if (lengths[symbol] == length)
				code->symbols[filled++] = symbol;
		}
		code->counts[length] = filled - before;
	}
}

static unsigned take_symbol(struct inflater *z, const struct prefix_code *code)
{
	// `rank` is the bits so far, less the first code of this length.
	for (unsigned length = 1, rank = 0, shorter = 0; length <= MAX_CODE_BITS; length++) {
		rank = rank * 2 + take_bits(z, 1);
		if (rank < code->counts[length])
			return code->symbols[shorter + rank];
		rank -= code->counts[length];
		shorter += code->counts[length];
	}
	z->error = EINVAL;
	return 0;
}

static void flush_window(struct inflater *z, size_t size)
{
	if (z->trailing_zeros < size && pwrite(z->fd, z->window, size, z->written - size) != (ssize_t)size)
		z->error = ENOSPC;
}

static void put_inflated(struct inflater *z, uint8_t byte)
{
	z->window[z->written++ % INFLATE_WINDOW] = byte;
	z->trailing_zeros = byte ? 0 : z->trailing_zeros + 1;
	if (z->written % INFLATE_WINDOW == 0)
		flush_window(z, INFLATE_WINDOW);
}

static void copy_match(struct inflater *z, unsigned symbol, const struct prefix_code *distances)
{
	// Both tables of RFC 1951 section 3.2.5 are small floating-point formats.
	unsigned index = symbol - END_OF_BLOCK - 1, extra = index < 8 ? 0 : index / 4 - 1;
	size_t length = index >= 28 ? 258 : 3 + (index < 8 ? index : (4 + index % 4) << extra) + take_bits(z, extra);
	index = take_symbol(z, distances);
	extra = index < 4 ? 0 : index / 2 - 1;
	size_t distance = 1 + (index < 4 ? index : (2 + index % 2) << extra) + take_bits(z, extra);
	if (distance > z->written || distance > INFLATE_WINDOW) {
		z->error = EINVAL;
	} else if (z->trailing_zeros >= INFLATE_WINDOW) {
		// Images are nearly all zeros, and this window has nothing else to copy or to flush.
		z->written += length;
		z->trailing_zeros += length;
	} else {
		while (length--)
			put_inflated(z, z->window[(z->written - distance) % INFLATE_WINDOW]);
	}
}

static void read_code_lengths(struct inflater *z, uint8_t *literals, uint8_t *distances)
{
	static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
	unsigned literal_count = 257 + take_bits(z, 5);
	unsigned total = literal_count + 1 + take_bits(z, 5);
	uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = {0};
	for (unsigned i = 0, count = 4 + take_bits(z, 4); i < count; i++)
		lengths[order[i]] = take_bits(z, 3);
	struct prefix_code code;
	build_code(&code, lengths, sizeof(order));
	for (unsigned filled = 0; filled < total && !z->error;) {
		unsigned symbol = take_symbol(z, &code);
		unsigned repeat = symbol < 16	 ? 1
				  : symbol == 16 ? 3 + take_bits(z, 2)
				  : symbol == 17 ? 3 + take_bits(z, 3)
						 : 11 + take_bits(z, 7);
		if (filled + repeat > total || (symbol == 16 && filled == 0)) {
			z->error = EINVAL;
			return;
		}
		memset(lengths + filled, symbol < 16 ? symbol : symbol == 16 ? lengths[filled - 1] : 0, repeat);
		filled += repeat;
	}
	memcpy(literals, lengths, literal_count);
	memcpy(distances, lengths + literal_count, total - literal_count);
}

static void inflate_coded_block(struct inflater *z, bool has_own_codes)
{
	uint8_t literal_lengths[LITERAL_SYMBOLS] = {0}, distance_lengths[DISTANCE_SYMBOLS] = {0};
	if (has_own_codes) {
		read_code_lengths(z, literal_lengths, distance_lengths);
	} else {
		for (int i = 0; i < LITERAL_SYMBOLS; i++)
			literal_lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : 8;
		memset(distance_lengths, 5, sizeof(distance_lengths));
	}
	struct prefix_code literals, distances;
	build_code(&literals, literal_lengths, LITERAL_SYMBOLS);
	build_code(&distances, distance_lengths, DISTANCE_SYMBOLS);
	for (unsigned symbol; !z->error && (symbol = take_symbol(z, &literals)) != END_OF_BLOCK;) {
		if (z->written > MAX_INFLATED_SIZE)
			z->error = EFBIG;
		else if (symbol < END_OF_BLOCK)
			put_inflated(z, symbol);
		else
			copy_match(z, symbol, &distances);
	}
}

static void inflate_stored_block(struct inflater *z)
{
	take_bits(z, -z->bits_read % 8);
	unsigned length = take_bits(z, 16);
	if (take_bits(z, 16) != (length ^ 0xffff))
		z->error = EINVAL;
	while (length-- && !z->error)
		put_inflated(z, take_bits(z, 8));
}

bool inflate_to_file(const uint8_t *zlib, size_t size, int fd)
{
	struct inflater z = {.input = zlib, .input_bits = size * 8, .fd = fd};
	take_bits(&z, 16);
	for (bool last = false; !last && !z.error;) {
		last = take_bits(&z, 1);
		unsigned kind = take_bits(&z, 2);
		if (kind == 0)
			inflate_stored_block(&z);
		else if (kind == 3)
			z.error = EINVAL;
		else
			inflate_coded_block(&z, kind == 2);
	}
	flush_window(&z, z.written % INFLATE_WINDOW);
	errno = z.error;
	return !z.error && ftruncate(fd, z.written) == 0;
}
