# Builds the guest agent, the recorder of selftests and the tester into OUT.
# Maven runs this, and packs OUT into the jar.

OUT ?= ../../../target/agent
CFLAGS = -std=gnu11 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -I. -pthread \
	-U_FORTIFY_SOURCE -fno-pie -fno-strict-aliasing -fno-tree-loop-distribute-patterns
# Under KASAN each mapping adds a millisecond to a fork, so there are as few segments as can be.
LDFLAGS = -static -no-pie -s -Wl,-z,noseparate-code,-z,norelro

# The agent has no part of repro/, which only reproducers use.
SOURCES := $(sort $(wildcard agent/*.c runtime/*.c pseudo/*.c environment/*.c))
HEADERS := $(sort $(wildcard agent/*.h runtime/*.h pseudo/*.h environment/*.h))
VERSION := $(shell cat Makefile $(SOURCES) $(HEADERS) | sha256sum | cut -c1-12)

# The version is a digest of the sources, so it alone tells whether the binary is current.
ifneq ($(VERSION),$(shell cat $(OUT)/version 2>/dev/null))
.PHONY: $(OUT)/agent
endif

all: $(OUT)/agent $(OUT)/recorder $(OUT)/tester
.PHONY: all

$(OUT)/recorder: $(wildcard recorder/*)
$(OUT)/tester: $(wildcard tester/*)
$(OUT)/recorder $(OUT)/tester: $(wildcard runtime/sandbox.* runtime/system.*)
	@mkdir -p $(OUT)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

$(OUT)/agent:
	@mkdir -p $(OUT)
	@$(CC) $(CFLAGS) -DAGENT_VERSION='"$(VERSION)"' $(LDFLAGS) -o $@ $(SOURCES)
	@echo $(VERSION) > $(OUT)/version
