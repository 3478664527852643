// The kernel's own type information.
#pragma once

// The id of the first type or function of that name.
long syz_btf_id_by_name(long name);
