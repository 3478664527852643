// What a program may leave behind. Effect.java decides, and explains each.
#pragma once

enum effect {
	EFFECT_FILES = 1,
	EFFECT_DIRECTORY = 2,
	EFFECT_PROCESS = 4,
	EFFECT_NEIGHBOURS = 8,
	EFFECT_MOUNTS = 16,
	EFFECT_HOST_NAME = 32,
	EFFECT_IPC = 64,
	EFFECT_KEYS = 128,
	EFFECT_NETWORK = 256,
	EFFECT_MAPPINGS = 512,
	EFFECT_ADDRESS_SPACE = 1024,
};
