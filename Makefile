# SPDX-License-Identifier: GPL-2.0

KDIR	?= /lib/modules/$(shell uname -r)/build
PREFIX	?= /usr/local
# The benchmark's peer is the newest in-tree driver.
KERNEL	?= $(if $(filter bench,$(MAKECMDGOALS)),7.3,6.12)
BOARD	?= etr-per-core

define usage
On a board:
  make              the module and the tool, for the running kernel or KDIR=
  make install      install both; takes DESTDIR= and PREFIX=

On a Debian or Ubuntu host, fetching what they need:
  make demo         boot a virtual board, record a program, print its profile
  make check        lint, host tests, and kselftests in QEMU
  make check-full   the same, with the slow kselftests and more kernels
  make bench        measure the module beside the in-tree driver; takes PARTS=
  make fuzz         feed the tool damaged files; takes FUZZ_SECONDS= and FUZZ_SEED=
  make fvp          build boot images for Arm's FVP; with FVP=, run the kselftests on it
  make lint         checkpatch, shellcheck, sparse, clang-tidy and W=1
  make module       build/KERNEL/coretap.ko; KERNEL= is one of $(kernels)
  make cli          build/host/coretap, which runs on this host as it is
  make kselftest    build/kselftest, to copy to a board
  make shell        a prompt in the guest; takes BOARD= and KERNEL=
  make clean        remove build/; the cache of packages stays
endef

build	:= $(CURDIR)/build
cache	:= $(shell bash -c '. selftests/vm/lib.sh; echo "$$cache"')
kernels	:= $(shell bash -c '. selftests/vm/packages.sh; echo "$${!kernel_suite[@]}"' | \
		   tr ' ' '\n' | sort -V)
fetch	:= selftests/vm/fetch.sh
enter	:= selftests/vm/enter.sh
boot	:= selftests/vm/boot.sh --board $(BOARD) --kernel $(KERNEL)
cross	:= aarch64-linux-gnu-

MAKEFLAGS += --no-print-directory -j$(shell nproc)

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

# Older kbuild writes beside the source, so each build gets a tree of links.
# $(call link-tree,DIRECTORY,SOURCES)
define link-tree
	@mkdir -p $(1)
	@find $(1) -xtype l -delete
	@cp -rsf $(addprefix $(CURDIR)/,$(2)) $(1)
endef

# $(call kbuild,KERNEL,DIRECTORY); without BTF, which would need pahole and vmlinux.
kbuild = $(enter) make -s -C $(cache)/kernel-$(1)/build M=$(2) \
	 ARCH=arm64 CROSS_COMPILE=$(cross) CC=$(cross)gcc W=1 KCFLAGS=-Werror \
	 CONFIG_DEBUG_INFO_BTF_MODULES=

module_sources := Kbuild driver uapi

# On a board

.PHONY: all native-module native-tool install
all: native-module native-tool

native-module:
	@test -f $(KDIR)/Makefile || { \
		echo "No kernel build tree in $(KDIR): install the headers, or set KDIR=."; \
		echo "To try coretap without a board, run: make demo"; exit 1; } >&2
	$(call link-tree,$(build)/native/module,$(module_sources))
	@$(MAKE) -C $(KDIR) M=$(build)/native/module modules

native-tool:
	@$(MAKE) -C user O=$(build)/native/tool $(if $(CROSS_COMPILE),CC=$(CROSS_COMPILE)gcc)

install: all
	@$(MAKE) -C $(KDIR) M=$(build)/native/module \
		$(if $(DESTDIR),INSTALL_MOD_PATH=$(abspath $(DESTDIR))) modules_install
	install -D $(build)/native/tool/coretap $(DESTDIR)$(PREFIX)/bin/coretap

# On a host, from Debian's packages

fetches := $(addprefix fetch-,tools guest source qemu qemu-new dt-schema opencsd-old \
			      optimisers tf-a $(kernels:%=kernel-%))
modules := $(kernels:%=module-%)

.PHONY: $(fetches) $(modules)
$(fetches): fetch-%:
	@$(fetch) $*

$(modules): module-%: fetch-kernel-%
	$(call link-tree,$(build)/$*,$(module_sources))
	+@$(call kbuild,$*,$(build)/$*) modules

ifeq ($(filter $(KERNEL),$(kernels)),)
$(error KERNEL=$(KERNEL) is not one of $(kernels))
endif

.PHONY: module cli cli-guest cli-old cli-sanitized board board-new kselftest fault-module guest
module: module-$(KERNEL)

cli: fetch-tools
	+@$(enter) make -s -C user O=$(build)/host STATIC=1

cli-guest: fetch-guest
	+@$(enter) make -s -C user O=$(build)/guest CC=$(cross)gcc SYSROOT=$(cache)/guest

cli-old: fetch-opencsd-old
	+@$(enter) make -s -C user O=$(build)/opencsd-old STATIC=1 OPENCSD=$(cache)/opencsd-old/usr

cli-sanitized: fetch-tools
	+@$(enter) make -s -C user O=$(build)/sanitized \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

board: fetch-qemu
	+@$(enter) make -s -C selftests/board O=$(build)/board

board-new: board fetch-qemu-new
	+@$(enter) make -s -C selftests/board O=$(build)/board new

kselftest: fetch-source
	+@$(enter) make -s -C selftests O=$(build)/kselftest CC=$(cross)gcc

fault-module: fetch-kernel-$(KERNEL)
	$(call link-tree,$(build)/$(KERNEL)-fault,selftests/vm/fault/*)
	+@$(call kbuild,$(KERNEL),$(build)/$(KERNEL)-fault) modules

guest: board cli-guest module \
       $(shell bash -c '. selftests/vm/lib.sh; needs_new_qemu "$(BOARD)" && echo board-new')

.PHONY: demo shell
demo: guest kselftest
	@echo "  BOOT    $(BOARD), Linux $(KERNEL)"
	@$(boot) -- $(CURDIR)/selftests/run/demo.sh

shell: guest kselftest
	@$(boot)

.PHONY: lint check check-full lint-needs sparse
lint-needs: fetch-source fetch-guest board-new $(modules)

lint: lint-needs
	@KERNEL=$(KERNEL) $(enter) selftests/run/check.sh lint

check check-full: lint-needs fetch-dt-schema cli cli-guest cli-old cli-sanitized \
		  kselftest fault-module
	@KERNEL=$(KERNEL) $(enter) selftests/run/check.sh $@

check-full: fetch-optimisers fetch-tf-a

.PHONY: fvp
fvp: fetch-tf-a cli-guest module kselftest
	+@$(enter) selftests/fvp/images.sh $(KERNEL) $(build)/fvp $(TESTS)
	@selftests/fvp/run.sh $(build)/fvp

.PHONY: fuzz
fuzz: cli-sanitized
	@$(enter) python3 -B selftests/host/fuzz.py $(build)/sanitized/coretap $(build)/fuzz

.PHONY: bench
bench: guest board-new cli
	+@$(enter) make -s -C selftests/bench O=$(build)/bench GUEST_CC=$(cross)gcc
	@KERNEL=$(KERNEL) $(enter) selftests/bench/bench.sh $(PARTS)

# In a tree of its own, because guests may be loading the module from the other.
sparse: fetch-kernel-$(KERNEL)
	$(call link-tree,$(build)/sparse,$(module_sources))
	+@$(call kbuild,$(KERNEL),$(build)/sparse) C=2 CF=-Wsparse-error modules

.PHONY: clean help
clean:
	rm -rf $(build)

help:
	@: $(info $(usage))
