#include "environment/environment.h"

void environment_set_up_machine(feature_report report)
{
	(void)report;
}

void environment_set_up_network(void)
{
}

void environment_set_up_directory(void)
{
}

void environment_reset(unsigned effects)
{
	(void)effects;
}
