/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the blocks that an emulator runs into what a core tells its trace unit. */
#ifndef BOARD_CORE_H
#define BOARD_CORE_H

#include "host.h"

#define INSN_SIZE	4UL

#define VECTOR_SIZE		0x80
#define VECTOR_IRQ		0x80	/* in a group */
#define VECTOR_GROUP		0x200
#define VECTOR_FROM_EL0		0x400
#define VECTOR_TABLE_SIZE	0x800

/* The instructions that take an atom. */
enum waypoint {
	WAYPOINT_NONE,
	WAYPOINT_DIRECT,
	WAYPOINT_CONDITIONAL,
	WAYPOINT_INDIRECT,
	WAYPOINT_ERET,
	WAYPOINT_ISB,
};

/* As an Exception packet numbers them. */
enum exception {
	EXCEPTION_NONE		= 0x0,
	EXCEPTION_CALL		= 0x2,
	EXCEPTION_TRAP		= 0x3,
	EXCEPTION_SERROR	= 0x4,
	EXCEPTION_INSN_DEBUG	= 0x6,
	EXCEPTION_DATA_DEBUG	= 0x7,
	EXCEPTION_ALIGNMENT	= 0xa,
	EXCEPTION_INSN_FAULT	= 0xb,
	EXCEPTION_DATA_FAULT	= 0xc,
	EXCEPTION_IRQ		= 0xe,
	EXCEPTION_FIQ		= 0xf,
};

/* Instructions in sequence, of which only the last may be a waypoint. */
struct block {
	u64 address;	/* where it was first seen */
	unsigned int count;
	enum waypoint waypoint;
	bool links;
	bool sets_masks;	/* its last instruction may change PSTATE.I */
	s32 displacement;	/* of a direct branch */
};

/* Instructions that ran in sequence, up to a waypoint or an exception. */
struct run {
	u64 address;
	u32 count;
	u32 context_id;		/* CONTEXTIDR of the kernel's level */
	unsigned int level;
	bool after_gap;		/* what ran just before was not reported */
	bool taken;
	bool links;		/* the waypoint is a call */
	enum waypoint waypoint;
	enum exception exception;
};

struct device;

/* 1, or 2 for a kernel that uses VHE. */
extern unsigned int core_kernel_level;

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

struct block block_describe(u64 address, unsigned int count, u32 last_insn);
bool block_may_reenter(const struct block *block);
bool block_may_be_vector(const struct block *block);
bool block_is_vector(const struct block *block);

/* Reports runs at the exception levels in the mask to a trace unit. */
void core_watch(unsigned int cpu, unsigned int levels, struct device *unit);
/* The one call that needs no lock; a stale answer only delays the start. */
bool core_is_watched(unsigned int cpu);

void core_enter_block(unsigned int cpu, const struct block *block);
/* The last instruction is about to run. Needed if block_may_reenter(). */
void core_finish_block(unsigned int cpu);

#endif
