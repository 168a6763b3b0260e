// SPDX-License-Identifier: GPL-2.0
/* Taking a trace unit, and switching it on and off. */

#include <linux/bitfield.h>

#include "hw/etm.h"
#include "hw/trf.h"

#define STATR_STOPPED		(STATR_IDLE | STATR_PMSTABLE)

/* Only management registers may be touched until the OS lock is open. */
static int etm_os_unlock(struct ctap_etm *etm)
{
	u32 oslsr = ctap_read(etm->regs, TRCOSLSR);

	if (!(oslsr & OSLSR_OSLM) || !(oslsr & OSLSR_OSLK))
		return 0;

	if ((oslsr & OSLSR_OSLM) == OSLM_CORE) {
		write_sysreg(0, oslar_el1);
	} else {
		ctap_regs_unlock(etm->regs);
		ctap_write(etm->regs, TRCOSLAR, 0);
	}
	isb();
	return ctap_poll(etm->regs, TRCOSLSR, OSLSR_OSLK, 0);
}

static int etm_identify(struct ctap_etm *etm)
{
	unsigned int i;

	if (etm->identified)
		return 0;

	etm->devarch = ctap_read(etm->regs, CS_DEVARCH);
	if ((etm->devarch & DEVARCH_MASK) != ETMV4_DEVARCH && !ctap_etm_is_ete(etm))
		return -ENODEV;

	for (i = 0; i < ETM_NR_IDRS; i++)
		etm->idr[i] = ctap_read(etm->regs, TRCIDR(i));
	if (etm->regs->base)
		etm->regs->quirks = ctap_part_quirks(ctap_peripheral_id(etm->regs));
	if (etm->regs->quirks & QUIRK_VERSION_4_3)
		u32p_replace_bits(&etm->idr[1], ETM_VERSION_4_3, IDR1_VERSION);
	etm->has_trf = ctap_trf_is_present();
	etm->identified = true;
	return 0;
}

/* A unit that has system registers has power whenever its CPU can read them. */
static int etm_wait_for_power(struct ctap_etm *etm)
{
	if (!etm->regs->base)
		return ctap_sysreg_is_present() ? 0 : -ENODEV;
	return ctap_poll(etm->regs, TRCPDSR, PDSR_POWER, PDSR_POWER);
}

static void etm_request_power(struct ctap_etm *etm, bool on)
{
	if (etm->regs->base && !etm->no_power_request)
		ctap_write(etm->regs, TRCPDCR, on ? PDCR_PU : 0);
}

/**
 * ctap_etm_acquire() - claim a unit in any state, and leave it idle
 * @etm: the unit
 *
 * Also serves after a power loss, of which nothing is assumed to be left.
 *
 * Return: 0, -ENODEV if this is no ETMv4 or ETE, -EACCES if the platform
 * forbids trace, -EBUSY if a debugger has the unit, or -ETIMEDOUT.
 */
int ctap_etm_acquire(struct ctap_etm *etm)
{
	int err;

	etm->loaded = 0;
	bitmap_zero(etm->known, ETM_PROGRAM_END / 4);

	err = etm_wait_for_power(etm) ?: etm_os_unlock(etm) ?: etm_identify(etm);
	if (err)
		return err;

	etm->authstatus = ctap_read(etm->regs, CS_AUTHSTATUS);
	if (FIELD_GET(CS_AUTH_NS_NONINVASIVE, etm->authstatus) == CS_AUTH_DISABLED)
		return -EACCES;

	err = ctap_claim(etm->regs);
	if (err)
		return err;

	etm_request_power(etm, true);
	if (etm->has_trf)
		ctap_trf_reset();
	err = ctap_etm_disable(etm);
	if (err)
		ctap_etm_release(etm);
	return err;
}

void ctap_etm_release(struct ctap_etm *etm)
{
	etm_request_power(etm, false);
	ctap_disclaim(etm->regs);
}

/* The unit starts each run with a synchronisation sequence. */
int ctap_etm_enable(struct ctap_etm *etm)
{
	int err;

	if (etm->has_trf)
		ctap_trf_allow(etm->trf_allows);
	/* An ETE changes this as it runs, and needs it written before each start. */
	if (ctap_etm_is_ete(etm))
		ctap_write(etm->regs, TRCRSR, RSR_TA);
	if (!etm->regs->base)
		isb();
	ctap_write(etm->regs, TRCPRGCTLR, PRGCTLR_EN);
	err = ctap_poll(etm->regs, TRCSTATR, STATR_IDLE, 0);

	/* No later instruction may run ahead of the unit. */
	dsb(sy);
	isb();
	return err;
}

/* On success all of the unit's trace has left it, and it can be programmed. */
int ctap_etm_disable(struct ctap_etm *etm)
{
	int err;

	if (etm->has_trf)
		ctap_trf_allow(0);

	/* Let the unit see every earlier instruction first. */
	dsb(sy);
	isb();
	ctap_trace_barrier();

	ctap_write(etm->regs, TRCPRGCTLR, 0);
	err = ctap_poll(etm->regs, TRCSTATR, STATR_STOPPED, STATR_STOPPED);

	/* Keep the sink's flush from overtaking the wait. */
	dsb(sy);
	isb();
	return err;
}
