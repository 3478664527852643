#define EXTRA_LIMIT 5
