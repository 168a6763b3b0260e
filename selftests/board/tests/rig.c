// SPDX-License-Identifier: GPL-2.0

#include <kselftest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "rig.h"
#include "topology.h"

#define TIMEOUT_SECONDS	60

u64 cpu_registers[HOST_REGISTERS];

static struct bus_layout layout = {
	.base = RAM,
	.memory_size = RAM_SIZE,
	.registers_size = 16U << 20,
};

u64 host_read(enum host_register reg)
{
	return cpu_registers[reg];
}

/* Tests report every block, watched or not. */
void host_watch(unsigned int cpu G_GNUC_UNUSED, unsigned int levels G_GNUC_UNUSED)
{
}

u8 *physical(u64 address)
{
	return layout.host + (address - RAM);
}

u32 peek(u64 address)
{
	u32 value = *(u32 *)physical(address);

	bus_access(0, address, sizeof(value), false, value);
	return value;
}

void poke(u64 address, u32 value)
{
	*(u32 *)physical(address) = value;
	bus_access(0, address, sizeof(value), true, value);
}

void program_etm(void)
{
	static const unsigned int unused[] = {
		TRCEVENTCTL0R, TRCEVENTCTL1R, TRCSTALLCTLR, TRCTSCTLR, TRCVIIECTLR, TRCVISSCTLR
	};

	poke(ETM0 + CS_LAR, CS_LAR_KEY);
	poke(ETM0 + TRCOSLAR, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
		poke(ETM0 + unused[i], 0);
	poke(ETM0 + TRCCONFIGR, TRCCONFIGR_CID | TRCCONFIGR_TS);
	poke(ETM0 + TRCSYNCPR, 10);
	poke(ETM0 + TRCTRACEIDR, TRACE_ID);
	poke(ETM0 + TRCVICTLR, TRCVICTLR_STARTED | 1);
}

void program_etr(void)
{
	poke(ETR0 + CS_LAR, CS_LAR_KEY);
	poke(ETR0 + TMC_RSZ, BUFFER_SIZE / 4);
	poke(ETR0 + TMC_MODE, 0);
	poke(ETR0 + TMC_AXICTL, TMC_AXICTL_NON_SECURE);
	poke(ETR0 + TMC_DBALO, BUFFER);
	poke(ETR0 + TMC_DBAHI, 0);
	poke(ETR0 + TMC_FFCR, TMC_FFCR_FORMAT);
}

void start_trace(void)
{
	poke(ETR0 + TMC_CTL, 1);
	poke(ETM0 + TRCPRGCTLR, 1);
}

size_t stop_trace(void)
{
	poke(ETM0 + TRCPRGCTLR, 0);
	poke(ETR0 + TMC_FFCR, TMC_FFCR_FORMAT | TMC_FFCR_STOP_ON_FLUSH | TMC_FFCR_FLUSH);
	return peek(ETR0 + TMC_RWP) - BUFFER;
}

void spin(unsigned int times)
{
	const struct block branch = block_describe(0, 1, 0x14000000);

	core_enter_block(0, &branch);
	while (times--) {
		core_finish_block(0);
		core_enter_block(0, &branch);
	}
}

static G_NORETURN void run_in_child(const struct test *test, const char *directory)
{
	alarm(TIMEOUT_SECONDS);
	layout.host = mmap(NULL, layout.memory_size + layout.registers_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	expect(layout.host != MAP_FAILED);
	bus_init(&layout);
	topology_load(g_strdup_printf("%s/%s.dtb", directory, test->board ?: "etr-per-core"));
	test->run();
	_exit(0);
}

static void run_test(const struct test *test, const char *directory)
{
	int errors = memfd_create("errors", 0), status = 0;
	char message[512] = "";
	bool passed;
	pid_t child;

	child = errors < 0 ? -1 : fork();
	if (!child) {
		dup2(errors, STDERR_FILENO);
		run_in_child(test, directory);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 ||
	    pread(errors, message, sizeof(message) - 1, 0) < 0)
		ksft_exit_fail_msg("cannot run %s\n", test->name);
	close(errors);

	passed = !status;
	if (test->violation)
		passed = status && g_str_has_prefix(message, "board: VIOLATION: ") &&
			 strstr(message, test->violation);
	if (!passed)
		ksft_print_msg("status %#x: %s\n", status, g_strdelimit(message, "\n", ' '));
	ksft_test_result(passed, "%s\n", test->name);
}

int main(int argc, char **argv)
{
	static const struct test *const suites[] = {
		register_tests, rule_tests, trace_tests, control_tests
	};
	unsigned int count = 0;

	if (argc != 2)
		ksft_exit_fail_msg("usage: %s DTB-DIRECTORY\n", argv[0]);

	for (size_t i = 0; i < G_N_ELEMENTS(suites); i++)
		for (const struct test *test = suites[i]; test->name; test++)
			count++;
	ksft_print_header();
	ksft_set_plan(count);
	for (size_t i = 0; i < G_N_ELEMENTS(suites); i++)
		for (const struct test *test = suites[i]; test->name; test++)
			run_test(test, argv[1]);
	ksft_finished();
}
