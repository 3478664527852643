// Frames for the simulated radios, and ad hoc networks for their interfaces.
#pragma once

// The frame has no checksum. The broadcast address stands for both radios.
long syz_80211_inject_frame(long radio_address, long frame, long size);

long syz_80211_join_ibss(long interface, long ssid, long size, long mode);
