/* SPDX-License-Identifier: GPL-2.0 */
/* The model on one of the boards, with a test in place of QEMU and driver. */
#ifndef BOARD_RIG_H
#define BOARD_RIG_H

#include "bus.h"
#include "etm.h"
#include "tmc.h"

#define RAM		0x40000000ULL
#define RAM_SIZE	0x40000000ULL
#define ETM0		0x80000000ULL
#define ETR0		0x80100000ULL
#define BUFFER		(RAM + 0x1000)
#define BUFFER_SIZE	(4U << 20)
#define TRACE_ID	0x10

#define expect(condition) \
	((condition) ? (void)0 : fatal("%s:%d: expected %s", __FILE__, __LINE__, #condition))

/*
 * Each test has a process and a board of its own. It passes by returning or,
 * if it names a violation, by causing that one.
 */
struct test {
	const char *name;
	void (*run)(void);
	const char *violation;
	const char *board;	/* etr-per-core if NULL */
};

#define TEST(function)	.name = #function, .run = (function)

extern const struct test register_tests[], rule_tests[], trace_tests[], control_tests[];
extern u64 cpu_registers[HOST_REGISTERS];

u8 *physical(u64 address);
u32 peek(u64 address);
void poke(u64 address, u32 value);

/* The first two stop short of enabling. */
void program_etm(void);
void program_etr(void);
void start_trace(void);
/* Returns the number of bytes before the write pointer. */
size_t stop_trace(void);
/* Has CPU 0 take a branch to itself, at address 0 of EL0. */
void spin(unsigned int times);
/* Returns the reply to a boardctl command. */
const char *ask(const char *command);

#endif
