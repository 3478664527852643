/* No build of the miniature kernel includes this file. */
#include "device.h"
#include "extra.h"

int extra(struct extra_state *state)
{
	notify(EXTRA_LIMIT + SPARE_LIMIT + state->count);
	return 5;
}
