#define QUEUE_LIMIT 40

struct device;

struct operations {
	long (*read)(struct device *device, long count);
	long (*write)(struct device *device, long count);
};

struct device {
	const struct operations *operations;
	long level;
};

void notify(long what);
void warn(const char *file, int line);
struct device *find_device(long number);

static inline __attribute__((always_inline)) void raise_level(struct device *device)
{
	notify(device->level + 7);
}
