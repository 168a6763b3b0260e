// SPDX-License-Identifier: GPL-2.0
/* Tests the trace unit's FIFO on a bus of limited bandwidth, and each way to stall the core. */

#include "decoder.h"
#include "rig.h"

#define EARLIEST	(TRCSTALLCTLR_ISTALL | TRCSTALLCTLR_LEVEL | TRCSTALLCTLR_LEVEL_RES0)
#define STALLING	(TRCIDR3_STALLCTL | TRCIDR3_SYSSTALL | TRCIDR3_NOOVERFLOW)
#define BANDWIDTH	200

static u64 state_of(const char *key)
{
	const char *line = strstr(ask("state etm0"), key);

	expect(line);
	return g_ascii_strtoull(line + strlen(key), NULL, 10);
}

static void program_narrow_bus(u32 control)
{
	expect(!*ask("bandwidth etm0 " G_STRINGIFY(BANDWIDTH)));
	program_etm();
	poke(ETM0 + TRCSTALLCTLR, control);
}

static u64 count_instructions(const GString *list)
{
	u64 count = 0;

	for (size_t i = 0; i < list->len; i++)
		count += list->str[i] == '\n';
	return count;
}

/* Returns the instructions that ran. What was not lost must decode exactly. */
static u64 expect_overflows(void)
{
	const GString *ran = trace_guest(ETM_LEVELS);
	unsigned int overflows = seen.packets[ETM4_PKT_I_OVERFLOW];

	expect(!strcmp(ask("truth stop"), seen.instructions->str));
	expect(seen.instructions->len && seen.instructions->len < ran->len);
	expect(overflows && overflows == state_of("overflows"));
	expect(seen.packets[ETM4_PKT_I_ASYNC] >= overflows);
	return count_instructions(ran);
}

static void expect_whole_trace(void)
{
	trace_and_compare(ETM_LEVELS);
	expect(!seen.packets[ETM4_PKT_I_OVERFLOW] && !state_of("overflows"));
}

/* The bus was nearly always busy, and took no more than it can. Frames add a fifteenth. */
static void expect_saturated_bus(u64 cycles)
{
	u64 most = cycles * BANDWIDTH / 1000, bytes = seen.size * 15 / 16;

	expect(bytes > most - most / 10 && bytes < most + most / 20);
}

static void a_narrow_bus_overflows(void)
{
	program_narrow_bus(0);
	expect_saturated_bus(expect_overflows());
	expect(!state_of("stalled_cycles"));

	expect(!*ask("bandwidth etm0 off"));
	poke(ETR0 + TMC_CTL, 0);
	trace_and_compare(ETM_LEVELS);
}

static void a_wide_bus_neither_overflows_nor_stalls(void)
{
	program_narrow_bus(TRCSTALLCTLR_ISTALL | 0x4);
	expect(!*ask("bandwidth etm0 32000"));
	expect_whole_trace();
	expect(!state_of("stalled_cycles"));
}

static void the_highest_level_keeps_all_trace(void)
{
	program_narrow_bus(EARLIEST);
	expect(peek(ETM0 + TRCSTALLCTLR) == (TRCSTALLCTLR_ISTALL | TRCSTALLCTLR_LEVEL));
	expect_whole_trace();
	expect_saturated_bus(count_instructions(seen.instructions) + state_of("stalled_cycles"));
}

static void cycle_counts_include_stalls(void)
{
	u64 cycles;

	program_narrow_bus(EARLIEST);
	poke(ETM0 + TRCCONFIGR, TRCCONFIGR_CID | TRCCONFIGR_CCI);
	poke(ETM0 + TRCCCCTLR, 20);
	expect_whole_trace();
	cycles = count_instructions(seen.instructions) + state_of("stalled_cycles");
	expect(state_of("stalled_cycles") > 10000 && cycles - seen.cycles < 1000);
}

static void a_low_level_stalls_too_late(void)
{
	program_narrow_bus(TRCSTALLCTLR_ISTALL | 0x4);
	expect_overflows();
	expect(state_of("stalled_cycles"));
}

static void a_level_needs_istall(void)
{
	program_narrow_bus(TRCSTALLCTLR_LEVEL);
	expect_overflows();
	expect(!state_of("stalled_cycles"));
}

/* Sooner or later, the unit stops just as an overflow is due. */
static void a_removed_fault_makes_no_overflow(void)
{
	program_and_start();
	for (int i = 0; i < 5000; i++) {
		u64 overflows;

		ask("fault etm0 overflow");
		spin(1 + i % 7);
		poke(ETM0 + TRCPRGCTLR, 0);
		expect(peek(ETM0 + TRCSTATR) & TRCSTATR_IDLE);
		ask("fault etm0 overflow off");
		overflows = state_of("overflows");
		poke(ETM0 + TRCPRGCTLR, 1);
		expect(!(peek(ETM0 + TRCSTATR) & TRCSTATR_IDLE));
		spin(1);
		expect(state_of("overflows") == overflows);
	}
}

static void nooverflow_needs_no_level(void)
{
	inject("etm0 has-nooverflow");
	program_narrow_bus(TRCSTALLCTLR_NOOVERFLOW);
	expect((peek(ETM0 + TRCIDR(3)) & STALLING) == STALLING);
	expect_whole_trace();
}

static void absent_nooverflow(void)
{
	program_narrow_bus(TRCSTALLCTLR_NOOVERFLOW);
	poke(ETM0 + TRCPRGCTLR, 1);
}

static void the_system_may_forbid_stalls(void)
{
	inject("etm0 no-sysstall");
	program_narrow_bus(EARLIEST);
	expect((peek(ETM0 + TRCIDR(3)) & STALLING) == TRCIDR3_STALLCTL);
	expect_overflows();
	expect(!state_of("stalled_cycles"));
}

static void absent_stall_control(void)
{
	inject("etm0 no-stallctl");
	unlock_and_poke(ETM0 + TRCOSLAR, 0);
	expect(!(peek(ETM0 + TRCIDR(3)) & STALLING));
	poke(ETM0 + TRCSTALLCTLR, 0);
}

static void bad_bandwidths_are_refused(void)
{
	expect(strstr(ask("bandwidth tmc_etr0 100"), "not a trace unit"));
	expect(strstr(ask("bandwidth etm0 0"), "give 1 to "));
	expect(strstr(ask("bandwidth etm0 fast"), "give 1 to "));
}

const struct test fifo_tests[] = {
	{ TEST(a_narrow_bus_overflows) },
	{ TEST(a_wide_bus_neither_overflows_nor_stalls) },
	{ TEST(the_highest_level_keeps_all_trace) },
	{ TEST(cycle_counts_include_stalls) },
	{ TEST(a_low_level_stalls_too_late) },
	{ TEST(a_level_needs_istall) },
	{ TEST(a_removed_fault_makes_no_overflow) },
	{ TEST(nooverflow_needs_no_level) },
	{ TEST(absent_nooverflow), .violation = "TRCSTALLCTLR bits 0x2000" },
	{ TEST(the_system_may_forbid_stalls) },
	{ TEST(absent_stall_control), .violation = "TRCSTALLCTLR, which the unit lacks" },
	{ TEST(bad_bandwidths_are_refused) },
	{}
};
