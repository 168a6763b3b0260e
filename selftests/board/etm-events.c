// SPDX-License-Identifier: GPL-2.0
/* The trace unit's counters and resource selectors, evaluated once a run. */

#include "etm.h"

#define EVENT_PAIR	BIT(7)
#define EVENT_SELECTOR	0x1f

/* Takes an event field in the low byte. Selectors 0 and 1 are false and true. */
bool etm_event(const struct etm *etm, u32 event)
{
	unsigned int selector = event & EVENT_SELECTOR;
	u32 control, counters;

	if (event & EVENT_PAIR)
		violation(&etm->dev, "pairs of resource selectors are not modelled");
	if (selector < 2)
		return selector;
	if (selector >= ETM_SELECTORS || !etm->dev.written[TRCRSCTLR(selector) / 4])
		violation(&etm->dev, "an event uses selector %u, which is not programmed",
			  selector);

	control = reg_get(&etm->dev, TRCRSCTLR(selector));
	counters = control % BIT(ETM_COUNTERS);
	if (control & 0xffff && (control & 0xfffff) != (TRCRSCTLR_COUNTERS | counters))
		violation(&etm->dev, "the resources of selector %u (%#x) are not modelled",
			  selector, control);
	return !!(counters & etm->counters_at_zero) != !!(control & TRCRSCTLR_INV);
}

/* Returns whether the counter signalled zero during these cycles. */
static bool advance(struct etm *etm, unsigned int n, u32 cycles)
{
	struct device *dev = &etm->dev;
	u32 control = reg_get(dev, TRCCNTCTLR(n));
	u32 reload = reg_get(dev, TRCCNTRLDVR(n)) & 0xffff;
	u32 value = reg_get(dev, TRCCNTVR(n)) & 0xffff;
	bool self_reload = control & TRCCNTCTLR_RLDSELF;
	bool wrapped = false;

	if (control & TRCCNTCTLR_CHAIN)
		violation(dev, "chained counters are not modelled");

	if (etm_event(etm, control >> 8)) {
		value = reload;
	} else if (etm_event(etm, control)) {
		wrapped = cycles > value;
		if (!wrapped)
			value -= cycles;
		else
			value = self_reload ? reload - (cycles - value - 1) % (reload + 1) : 0;
	}
	reg_set(dev, TRCCNTVR(n), value);
	return self_reload ? wrapped : !value;
}

void etm_count(struct etm *etm, u32 cycles)
{
	unsigned int at_zero = 0;

	for (unsigned int n = 0; n < ETM_COUNTERS; n++)
		if (advance(etm, n, cycles))
			at_zero |= BIT(n);
	etm->counters_at_zero = at_zero;
}
