// SPDX-License-Identifier: GPL-2.0
/* OpenCSD, ground truth and the guest that ran all agree on each instruction. */

#include <opencsd/c_api/opencsd_c_api.h>

#include "formatter.h"
#include "guest.h"
#include "rig.h"

#define BLOCKS	100000

static struct {
	GString *instructions;
	ocsd_pe_context context;
	u64 timestamp;
	unsigned int packets[ETM4_PKT_I_ASYNC + 1];
	unsigned int headers[256];
	unsigned int exceptions[16];
} seen;

static u32 read_code(const void *unused G_GNUC_UNUSED, const ocsd_vaddr_t address,
		     const ocsd_mem_space_acc_t space G_GNUC_UNUSED, const u32 size,
		     u8 *buffer)
{
	for (u32 i = 0; i < size; i += INSN_SIZE) {
		u32 insn = guest_fetch(address + i);

		memcpy(buffer + i, &insn, sizeof(insn));
	}
	return size;
}

static void on_packet(const void *unused G_GNUC_UNUSED, const ocsd_datapath_op_t op,
		      const ocsd_trc_index_t index G_GNUC_UNUSED, const void *packet,
		      const u32 size, const u8 *bytes)
{
	const ocsd_etmv4_i_pkt *etm4 = packet;

	if (op != OCSD_OP_DATA || !size || etm4->type == ETM4_PKT_I_NOTSYNC)
		return;
	expect(etm4->type <= ETM4_PKT_I_ASYNC);
	seen.packets[etm4->type]++;
	seen.headers[bytes[0]]++;
}

static ocsd_datapath_resp_t on_element(const void *unused G_GNUC_UNUSED,
				       const ocsd_trc_index_t index G_GNUC_UNUSED,
				       const u8 id G_GNUC_UNUSED,
				       const ocsd_generic_trace_elem *element)
{
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		seen.context = element->context;
		break;
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		for (u64 pc = element->st_addr; pc < element->en_addr; pc += INSN_SIZE)
			guest_list(seen.instructions, seen.context.context_id,
				   seen.context.exception_level, pc);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		seen.exceptions[element->exception_number % 16]++;
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		expect(element->timestamp >= seen.timestamp);
		seen.timestamp = element->timestamp;
		break;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}

static void decode(const u8 *frames, size_t size)
{
	const ocsd_etmv4_cfg config = {
		.reg_idr0 = peek(ETM0 + TRCIDR(0)),
		.reg_idr1 = peek(ETM0 + TRCIDR(1)),
		.reg_idr2 = peek(ETM0 + TRCIDR(2)),
		.reg_configr = peek(ETM0 + TRCCONFIGR),
		.reg_traceidr = TRACE_ID,
		.arch_ver = ARCH_V8,
		.core_prof = profile_CortexA,
	};
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
						      OCSD_DFRMTR_FRAME_MEM_ALIGN);
	unsigned char id;
	u32 used;

	seen.instructions = g_string_new(NULL);
	expect(!ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
				       &config, &id));
	expect(!ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_MON, on_packet, NULL));
	expect(!ocsd_dt_set_gen_elem_outfn(tree, on_element, NULL));
	expect(!ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
					     read_code, NULL));
	expect(!ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, size, frames, &used) && used == size);
	expect(!ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL));
	ocsd_destroy_dcd_tree(tree);
}

static void trace_and_compare(unsigned int levels)
{
	const GString *ran;

	poke(ETM0 + TRCVICTLR, (~levels & 3) << TRCVICTLR_EXCLUDE_SHIFT | TRCVICTLR_STARTED | 1);
	program_etr();
	start_trace();
	ask("truth start");
	ran = guest_run(BLOCKS, levels);
	decode(physical(BUFFER), stop_trace());

	expect(ran->len > BLOCKS);
	expect(!strcmp(ask("truth stop"), ran->str));
	expect(g_string_equal(seen.instructions, ran));
}

static void both_levels_use_every_packet(void)
{
	static const ocsd_etmv4_i_pkt_type kinds[] = {
		ETM4_PKT_I_ASYNC, ETM4_PKT_I_TRACE_INFO, ETM4_PKT_I_TRACE_ON, ETM4_PKT_I_TIMESTAMP,
		ETM4_PKT_I_EXCEPT, ETM4_PKT_I_EXCEPT_RTN, ETM4_PKT_I_CTXT,
		ETM4_PKT_I_ADDR_CTXT_L_32IS0, ETM4_PKT_I_ADDR_CTXT_L_64IS0,
		ETM4_PKT_I_ADDR_S_IS0, ETM4_PKT_I_ADDR_L_32IS0, ETM4_PKT_I_ADDR_L_64IS0,
		ETM4_PKT_I_ADDR_MATCH, ETM4_PKT_I_ATOM_F1, ETM4_PKT_I_ATOM_F2, ETM4_PKT_I_ATOM_F3,
		ETM4_PKT_I_ATOM_F4, ETM4_PKT_I_ATOM_F5, ETM4_PKT_I_ATOM_F6,
	};
	/* The three exact matches, and the patterns of atom formats 4 and 5. */
	static const u8 headers[] = {
		0x90, 0x91, 0x92, 0xdc, 0xdd, 0xde, 0xdf, 0xd5, 0xd6, 0xd7, 0xf5
	};

	program_etm();
	trace_and_compare(BIT(0) | BIT(1));

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (!seen.packets[kinds[i]])
			fatal("no packet of kind %#x", kinds[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
		if (!seen.headers[headers[i]])
			fatal("no packet with the header %#x", headers[i]);
	expect(seen.packets[ETM4_PKT_I_ASYNC] > 10 && seen.packets[ETM4_PKT_I_TRACE_ON] == 1);
	expect(seen.exceptions[EXCEPTION_CALL] && seen.exceptions[EXCEPTION_IRQ] &&
	       seen.exceptions[EXCEPTION_DATA_FAULT]);
}

static void user_only(void)
{
	program_etm();
	trace_and_compare(BIT(0));
}

static void kernel_only(void)
{
	program_etm();
	trace_and_compare(BIT(1));
}

static void a_counter_requests_timestamps(void)
{
	program_etm();
	poke(ETM0 + TRCSYNCPR, 0);
	poke(ETM0 + TRCCNTRLDVR(0), 99);
	poke(ETM0 + TRCCNTVR(0), 99);
	poke(ETM0 + TRCCNTCTLR(0), TRCCNTCTLR_RLDSELF | 1);
	poke(ETM0 + TRCRSCTLR(2), TRCRSCTLR_COUNTERS | BIT(0));
	poke(ETM0 + TRCTSCTLR, 2);
	program_etr();
	start_trace();
	spin(1000);
	decode(physical(BUFFER), stop_trace());

	/* One at the start, and one for each hundred instructions. */
	expect(seen.packets[ETM4_PKT_I_TIMESTAMP] == 11);
}

static void a_cut_trace_decodes_from_the_next_sync(void)
{
	const size_t cut = 1001 * FRAME_SIZE;
	const GString *ran;

	program_etm();
	program_etr();
	start_trace();
	ran = guest_run(BLOCKS, BIT(0) | BIT(1));
	decode(physical(BUFFER + cut), stop_trace() - cut);
	expect(seen.instructions->len > ran->len / 2 && seen.instructions->len < ran->len);
	expect(g_str_has_suffix(ran->str, seen.instructions->str));
}

static void append_frame(void *frames, const u8 *frame)
{
	g_byte_array_append(frames, frame, FRAME_SIZE);
}

/* Another source breaks in at every position of a frame, as do flushes. */
static void interleaved_sources_stay_apart(void)
{
	GByteArray *frames = g_byte_array_new();
	struct formatter formatter = { .emit = append_frame, .sink = frames };
	GRand *dice = g_rand_new_with_seed(1);
	struct encoder encoder = {};
	u64 timestamp = 0;

	packet_sync(&encoder);
	for (int shift = 0; shift < 64 * 16; shift++) {
		timestamp = MAX(timestamp + 1, 1ULL << shift / 16);
		packet_timestamp(&encoder, timestamp);
		for (unsigned int i = 0; i < encoder.size; i++) {
			formatter_put(&formatter, TRACE_ID, encoder.bytes[i]);
			while (!g_rand_int_range(dice, 0, 3))
				formatter_put(&formatter, TRACE_ID + 1, g_rand_int(dice));
			if (!g_rand_int_range(dice, 0, 20))
				formatter_pad(&formatter);
		}
		encoder.size = 0;
	}
	formatter_pad(&formatter);

	program_etm();
	decode(frames->data, frames->len);
	expect(seen.packets[ETM4_PKT_I_TIMESTAMP] == 64 * 16 && seen.timestamp == timestamp);
}

const struct test trace_tests[] = {
	{ TEST(both_levels_use_every_packet) },
	{ TEST(user_only) },
	{ TEST(kernel_only) },
	{ TEST(a_counter_requests_timestamps) },
	{ TEST(a_cut_trace_decodes_from_the_next_sync) },
	{ TEST(interleaved_sources_stay_apart) },
	{}
};
