# SPDX-License-Identifier: GPL-2.0
# The virtual board. Run inside selftests/vm/enter.sh.

O	?= $(abspath ../../build/board)
GUEST_CC ?= aarch64-linux-gnu-gcc

Q	:= $(if $(V),,@)
say	= @printf '  %-8s%s\n' $1 $(notdir $2)

model	:= bus catu clock control core device dt etm etm-events etm-filter \
	   etm-trace fault formatter irqoff link packet power tmc tmc-etr tmc-ram \
	   topology tpiu truth undriven
boards	:= etr-per-core etf-per-core etf-shared-etr mixed clusters legacy \
	   dma-ranges no-route idle
tests	:= $(wildcard tests/*.c)
objects	:= $(model:%=$O/obj/%.o)

warnings := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes
CPPFLAGS := -D_GNU_SOURCE -I. -isystem $(CORETAP_CACHE)/qemu \
	    -isystem $(CORETAP_CACHE)/source/tools/testing/selftests \
	    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
CFLAGS	:= -std=gnu11 -O2 -g -flto=auto -fPIC -fvisibility=hidden $(warnings)
LDLIBS	:= -lglib-2.0 -lfdt

.PHONY: all check tidy
all: $O/board.so $O/boardctl
	@:

$O/obj/%.o: %.c Makefile
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Renamed into place, because a running QEMU may have the old one mapped.
$O/board.so: $(objects) $O/obj/qemu.o
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) -shared -o $@.new $^ $(LDLIBS) && mv $@.new $@

$O/boardctl: boardctl.c mailbox.h types.h Makefile
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(GUEST_CC) -D_GNU_SOURCE -O2 -static $(warnings) -o $@ $<

$O/board-test: $(objects) $(tests:%.c=$O/obj/%.o)
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS) -lopencsd_c_api

$O/%.dtb: ../../dts/%.dts $(wildcard ../../dts/*.dtsi)
	$(call say,DTC,$@)
	@mkdir -p $(@D)
	$(Q)./dtb.sh $< $@

check: $O/board-test $(boards:%=$O/%.dtb)
	$(Q)$< $O

tidy: $(patsubst %.c,$O/obj/%.tidy,$(wildcard *.c) $(tests))
	@:

$O/obj/boardctl.tidy: CPPFLAGS := -D_GNU_SOURCE --target=aarch64-linux-gnu
$O/obj/%.tidy: %.c $(wildcard *.h tests/*.h) ../../.clang-tidy
	$(call say,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- -std=gnu11 -fno-caret-diagnostics $(CPPFLAGS) && touch $@

-include $(wildcard $O/obj/*.d $O/obj/*/*.d)
