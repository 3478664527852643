// The devices and files that descriptions take for granted. Nothing here is fatal: what the kernel
// lacks is left out.
#pragma once

// Takes the name of a constant of Feature.java, and NULL or the reason why the guest lacks it.
typedef void (*feature_report)(const char *feature, const char *missing);

// Once in each boot, as root.
void environment_set_up_machine(feature_report report);

// In each new network namespace, before rights are given up. May leave a descriptor at TUN_FD.
void environment_set_up_network(void);

// In the sandbox, whenever the working directory has become empty.
void environment_set_up_directory(void);

// In the sandbox, before each program. Takes the EFFECT_ bits; must be free when none concerns it.
void environment_reset(unsigned effects);
