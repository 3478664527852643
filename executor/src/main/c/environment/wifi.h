// Two simulated radios of mac80211_hwsim, with the interfaces wlan0 and wlan1.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "environment/netlink.h"

#define WIFI_RADIOS 2
#define WIFI_ADDRESS(radio) ((const uint8_t[6]){0x08, 0x02, 0x11, 0, 0, radio})
#define HWSIM_FAMILY "MAC80211_HWSIM"

// NULL, or what the kernel lacks.
const char *wifi_check(void);

// Makes the radios in the caller's network namespace, both in the ad hoc network that descriptions
// know. They last until RADIOS_FD is closed.
void wifi_provide(void);

// Begins a generic netlink request that wants an ack. False if the kernel has no such family.
bool wifi_begin_request(int fd, struct netlink_message *message, const char *family, uint8_t command);

// Each of these takes a generic netlink socket, and sets errno on failure. Without a scan, the
// network has the BSSID 50:50:50:50:50:50 and is on 2412 MHz.
bool wifi_join_ibss(int fd, const char *interface, const void *ssid, size_t size, bool scan);
bool wifi_await_carrier(int fd, const char *interface);
