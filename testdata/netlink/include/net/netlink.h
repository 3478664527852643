/* Just enough of the kernel's netlink interface to compile handlers. None of them is run. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef u32 __be32;

#define NULL ((void *)0)
#define EINVAL 22
#define ERANGE 34

enum { NLA_UNSPEC, NLA_U8, NLA_U16, NLA_U32, NLA_STRING, NLA_FLAG, NLA_NESTED, NLA_BINARY, NLA_REJECT };
enum { NLA_VALIDATE_NONE, NLA_VALIDATE_RANGE };

struct nlattr { u16 nla_len, nla_type; };

struct nla_policy {
	u8 type, validation_type;
	u16 len;
	union {
		const struct nla_policy *nested_policy;
		struct { short min, max; };
	};
};

struct genl_info { struct nlattr **attrs; };

struct genl_ops {
	int (*doit)(void *skb, struct genl_info *info);
	u8 cmd;
};

struct genl_family {
	char name[16];
	u32 version, n_ops;
	const struct nla_policy *policy;
	const struct genl_ops *ops;
};

struct Qdisc_class_ops { int (*graft)(void); };

struct Qdisc_ops {
	const struct Qdisc_class_ops *cl_ops;
	char id[16];
	int (*init)(void *sch, struct nlattr *opt);
};

void *nla_data(const struct nlattr *attribute);
int nla_type(const struct nlattr *attribute);
u8 nla_get_u8(const struct nlattr *attribute);
u32 nla_get_u32(const struct nlattr *attribute);
__be32 nla_get_be32(const struct nlattr *attribute);
u32 ntohl(__be32 value);
int nla_parse_nested(struct nlattr **tb, int max, const struct nlattr *nest, const struct nla_policy *policy, void *extack);
struct nlattr *next_attribute(const struct nlattr *nest, int *rest);

#define nla_for_each_nested(each, nest, rest) while ((each = next_attribute(nest, &rest)))

extern u32 state;
