// SPDX-License-Identifier: GPL-2.0
/*
 * From a configuration to register values.
 *
 * Registers are slow, and most are UNKNOWN after reset. So every register that
 * can affect the trace is always given a value, and a shadow copy drops the
 * writes that would change nothing.
 */

#include <linux/atomic.h>
#include <linux/bitfield.h>
#include <linux/kernel.h>
#include <asm/virt.h>

#include "hw/etm.h"

#define SYNC_PERIOD_LOG2		12	/* bytes */
#define TIMESTAMP_PERIOD		4096	/* cycles */
#define DEFAULT_CYCLE_THRESHOLD		256

#define ETM_VERSION_4_3			0x43
#define ETM_ID_BYTES			4	/* enough for a PID */

#define TIMESTAMP_COUNTER		0

/* Resource selectors */
enum {
	SELECT_FIRST = 2,
	SELECT_TIMESTAMP = SELECT_FIRST,
	SELECT_END
};

#define etm_field(etm, n, field) \
	((u32)FIELD_GET(IDR##n##_##field, (etm)->idr[n]))

static unsigned int etm_nr_selectors(const struct ctap_etm *etm)
{
	unsigned int pairs = etm_field(etm, 4, NUMRSPAIR);

	/* The field is one less than the count, but from v4.3 zero is none. */
	if (!pairs && etm_field(etm, 1, VERSION) >= ETM_VERSION_4_3)
		return 0;
	return 2 * (pairs + 1);
}

/* Call after the last change to a configuration, and before it is used. */
void ctap_etm_config_seal(struct ctap_etm_config *config)
{
	static atomic64_t last_serial;

	config->serial = atomic64_inc_return(&last_serial);
}

/* Names a feature that @config needs and the unit lacks, or returns NULL. */
const char *ctap_etm_lacks(const struct ctap_etm *etm,
			   const struct ctap_etm_config *config)
{
	u32 options = config->options;

	if (options & CONFIGR_BB &&
	    !(etm_field(etm, 0, TRCBB) && etm_field(etm, 4, NUMACPAIRS)))
		return "branch broadcast";
	if (options & CONFIGR_CCI && !etm_field(etm, 0, TRCCCI))
		return "cycle counts";
	if (options & CONFIGR_TS && !etm_field(etm, 0, TSSIZE))
		return "timestamps";
	if (options & CONFIGR_RS && !etm_field(etm, 0, RETSTACK))
		return "a return stack";
	if (options & CONFIGR_CID && etm_field(etm, 2, CIDSIZE) < ETM_ID_BYTES)
		return "context IDs";
	if (options & CONFIGR_VMID &&
	    (etm_field(etm, 2, VMIDSIZE) < ETM_ID_BYTES ||
	     !etm_field(etm, 2, VMIDOPT)))
		return "EL2 context IDs";
	return NULL;
}

static void etm_set(struct ctap_etm *etm, u32 offset, u32 val)
{
	unsigned int slot = offset / 4;

	if (__test_and_set_bit(slot, etm->known) && etm->shadow[slot] == val)
		return;
	etm->shadow[slot] = val;
	ctap_write(etm->regs, offset, val);
}

/* An EXLEVEL field, in which a set bit stops trace at an implemented level. */
static u32 etm_excluded_levels(const struct ctap_etm *etm,
			       const struct ctap_etm_config *config)
{
	u32 levels = etm_field(etm, 3, EXLEVEL);

	if (config->user)
		levels &= ~EXLEVEL_NS(0);
	if (config->kernel)
		levels &= ~EXLEVEL_NS(is_kernel_in_hyp_mode() ? 2 : 1);
	return levels;
}

static void etm_program_output(struct ctap_etm *etm,
			       const struct ctap_etm_config *config)
{
	if (etm->idr[3] & IDR3_NUMPROC)
		etm_set(etm, TRCPROCSELR, 0);
	etm_set(etm, TRCCONFIGR, CONFIGR_RES1 | config->options);
	etm_set(etm, TRCAUXCTLR, 0);
	etm_set(etm, TRCEVENTCTL1R, 0);
	if (etm_nr_selectors(etm))
		etm_set(etm, TRCEVENTCTL0R, EVENT_NEVER);
	if (etm_field(etm, 3, STALLCTL))
		etm_set(etm, TRCSTALLCTLR, 0);
	if (!etm_field(etm, 3, SYNCPR_FIXED))
		etm_set(etm, TRCSYNCPR, SYNC_PERIOD_LOG2);
	if (etm_field(etm, 0, QFILT))
		etm_set(etm, TRCQCTLR, 0);

	/* An empty list of ranges to exclude broadcasts everywhere. */
	if (config->options & CONFIGR_BB)
		etm_set(etm, TRCBBCTLR, 0);
	if (config->options & CONFIGR_CCI)
		etm_set(etm, TRCCCCTLR,
			max_t(u32, etm_field(etm, 3, CCITMIN),
			      config->cycle_threshold ?: DEFAULT_CYCLE_THRESHOLD));
}

static void etm_program_view(struct ctap_etm *etm,
			     const struct ctap_etm_config *config)
{
	etm_set(etm, TRCVICTLR,
		FIELD_PREP(VICTLR_EXLEVEL, etm_excluded_levels(etm, config)) |
		VICTLR_SSSTATUS | EVENT_ALWAYS);
	if (etm_field(etm, 4, NUMACPAIRS)) {
		etm_set(etm, TRCVIIECTLR, 0);
		etm_set(etm, TRCVISSCTLR, 0);
	}
	if (etm_field(etm, 4, NUMPC))
		etm_set(etm, TRCVIPCSSCTLR, 0);
}

/*
 * A unit stamps synchronisation points and exceptions by itself. A counter adds
 * stamps in between, so that a decoder can order long runs on several CPUs.
 */
static void etm_program_timestamps(struct ctap_etm *etm)
{
	const unsigned int n = TIMESTAMP_COUNTER;

	if (etm_field(etm, 5, NUMCNTR) <= n ||
	    etm_nr_selectors(etm) <= SELECT_TIMESTAMP) {
		etm_set(etm, TRCTSCTLR, EVENT_NEVER);
		return;
	}

	etm_set(etm, TRCCNTRLDVR(n), TIMESTAMP_PERIOD - 1);
	etm_set(etm, TRCCNTCTLR(n), CNTCTLR_RLDSELF | EVENT_ALWAYS);
	ctap_write(etm->regs, TRCCNTVR(n), TIMESTAMP_PERIOD - 1);
	etm_set(etm, TRCRSCTLR(SELECT_TIMESTAMP), RSCTLR_COUNTER(n));
	etm_set(etm, TRCTSCTLR, SELECT_TIMESTAMP);
}

/* The unit must be idle, and have all that @config needs. */
void ctap_etm_program(struct ctap_etm *etm,
		      const struct ctap_etm_config *config, u8 trace_id)
{
	etm_set(etm, TRCTRACEIDR, trace_id);
	if (etm->loaded == config->serial)
		return;

	etm_program_output(etm, config);
	etm_program_view(etm, config);
	if (config->options & CONFIGR_TS)
		etm_program_timestamps(etm);
	else if (etm_field(etm, 0, TSSIZE))
		etm_set(etm, TRCTSCTLR, EVENT_NEVER);
	etm->loaded = config->serial;
}
