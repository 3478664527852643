#include "environment/environment.h"

#include "environment/cgroups.h"
#include "environment/filesystems.h"
#include "environment/loop.h"
#include "environment/netdevices.h"
#include "environment/network.h"
#include "environment/settings.h"
#include "environment/state.h"
#include "environment/tap.h"
#include "runtime/effects.h"

void environment_set_up_machine(feature_report report)
{
	environment_share_state();
	settings_set_up();
	report("TUN", tap_set_up());
	report("LOOP_DEVICES", loop_set_up());
	report("CGROUPS", cgroups_set_up());
	report("BINFMT_MISC", binfmt_misc_set_up());
	report("FUSE", fuse_set_up());
	report("BTF", btf_check());
}

void environment_set_up_network(void)
{
	network_populate();
	netdevices_provide(NULL, 0);
}

void environment_set_up_directory(void)
{
	cgroups_link();
}

void environment_reset(unsigned effects)
{
	settings_restore();
	loop_reset();
	if (effects & EFFECT_NETWORK)
		network_repair();
}
