// SPDX-License-Identifier: GPL-2.0
/* Instructions that the model runs in QEMU's place. This needs QEMU 11. */

#include "core.h"
#include "device.h"
#include "firmware.h"
#include "qemu.h"

#pragma weak firmware_call

void host_write(enum host_register reg, u64 value)
{
	u64 bytes = GUINT64_TO_LE(value);

	if (!qemu_plugin_write_register(caller_register(reg),
					&(GByteArray){ (u8 *)&bytes, sizeof(bytes) }))
		fatal("QEMU cannot write a CPU register");
}

static void on_smc(unsigned int index, void *next)
{
	unsigned int cpu = enter_model(index);
	bool answered;
	u64 x[4];

	for (unsigned int i = 0; i < G_N_ELEMENTS(x); i++)
		x[i] = host_read(HOST_X0 + i);
	answered = firmware_call && firmware_call(cpu, x);
	for (unsigned int i = 0; answered && i < G_N_ELEMENTS(x); i++)
		host_write(HOST_X0 + i, x[i]);
	leave_model();
	if (answered)
		qemu_plugin_set_pc((uintptr_t)next);
}

void emulate_instructions(const struct qemu_plugin_tb *tb)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		u64 next = qemu_plugin_insn_vaddr(insn) + INSN_SIZE;

		if (opcode(insn) == SMC_INSN)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_smc,
							       QEMU_PLUGIN_CB_RW_REGS_PC,
							       GSIZE_TO_POINTER(next));
	}
}
