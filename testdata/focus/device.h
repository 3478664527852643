#define QUEUE_LIMIT 40
#define SPARE_LIMIT 60

struct device;

struct operations {
	long (*read)(struct device *device, long count);
	long (*write)(struct device *device, long count);
};

struct device {
	const struct operations *operations;
	long level;
};

struct extra_state {
	int count;
};

long probe(long value);
void notify(long what);
void warn(const char *file, int line);
struct device *find_device(long number);

static inline __attribute__((always_inline)) void raise_level(struct device *device)
{
	notify(device->level + 7);
}
