#define BOX_MAX_ITEMS (4 * 8)
#define BOX_FLAGS (0x1 | 0x4)

struct box_create {
	__u32 items;
	__u32 flags;
	__u32 id;
};

struct box_store {
	__u32 id;
	u8 urgent : 1;
	__u64 where;
	__u32 bytes;
	__u32 pad;
};

enum { BOX_PING = 3, BOX_ROUTE = 9 };

struct box_message {
	__u32 kind;
	union {
		__u32 ping;
		__be16 port;
	} body;
};

#define BOX_MAGIC 'b'
#define BOX_CREATE _IOWR(BOX_MAGIC, 1, struct box_create)
#define BOX_STORE _IOW(BOX_MAGIC, 2, struct box_store)
#define BOX_WATCH _IO(BOX_MAGIC, 3)
#define BOX_OPEN_LID _IO(BOX_MAGIC, 4)
#define LID_TURN _IO(BOX_MAGIC, 5)
#define BOX_LEGACY _IO(BOX_MAGIC, 6)
