// SPDX-License-Identifier: GPL-2.0
/*
 * All use of OpenCSD: the engine of engine.h, and the reader and delegates of opencsd.h.
 * Each is a decode tree. That of the engine or a reader is built for the CPU of a chunk,
 * and is kept for as long as the chunks are that CPU's.
 */
#include <opencsd/c_api/opencsd_c_api.h>
#include <pthread.h>

#include "decode/cpu_decoder.h"
#include "decode/frames.h"
#include "decode/opencsd.h"

#define FEED_MAX		0x40000000
/* OpenCSD's cache takes a read that wraps around for a hit, and crashes. */
#define LAST_CODE_ADDRESS	(~0ULL - 8)
/* OpenCSD 1.3.3 crashes if it recovers by itself from an empty return stack at an exception. */
#define FULL_DECODER_FLAGS	(OCSD_CREATE_FLG_FULL_DECODER | OCSD_OPFLG_PKTDEC_HALT_BAD_PKTS)
/* An exception's address is also the target of the branch before it. */
#define EXCEPTION_AT_TARGET	2

/* One trace unit's decoder inside a tree. */
struct source {
	struct tree *tree;
	const struct unit *unit;	/* NULL if no unit has this trace ID */
	struct packet packet;		/* the last packet, from which some fields carry over */
};

struct tree {
	const struct units *units;
	struct packet_client client;	/* gets the packets, unless @decoder is set */
	struct cpu_decoder *decoder;	/* gets the full decoder's elements, or is NULL */
	struct error *error;
	enum opencsd_detail detail;	/* what @client wants to know */
	char text[1024];		/* the description of the last packet, if wanted */
	struct delegate *delegate;	/* the delegate that the tree belongs to, or NULL */

	dcd_tree_handle_t handle;	/* NULL before the first chunk */
	u32 cpu;			/* the CPU that @handle was built for */
	const struct unit *only;	/* the one unit that it was built for, or NULL */
	bool unformatted;		/* @handle was built for trace without frames */
	struct source sources[TRACE_IDS];

	struct cursor trace;		/* the part of the chunk that OpenCSD has not had yet */
	u64 offset;			/* of @trace in the chunk */
	bool paused;			/* OpenCSD must be flushed before it takes more */
	bool ended;			/* OpenCSD has had the end of the chunk */
};

struct opencsd_reader {
	struct tree tree;
};

struct delegate {
	struct tree tree;
	const struct unit *unit;
	enum delegation delegation;
	bool wants_pause;
};

/* OpenCSD lists all trees and decoders, without a lock of its own. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

/* From OpenCSD's packets to struct packet. */

static enum packet_kind packet_kind(ocsd_etmv4_i_pkt_type type)
{
	switch ((unsigned int)type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
		return PACKET_ATOMS;
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		return PACKET_ADDRESS;
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		return PACKET_ADDRESS_CONTEXT;
	case ETM4_PKT_I_CTXT:
		return PACKET_CONTEXT;
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		return PACKET_SOURCE_ADDRESS;
	case ETM4_PKT_I_EXCEPT:
		return PACKET_EXCEPTION;
	case ETE_PKT_I_PE_RESET:
		return PACKET_PE_RESET;
	case ETE_PKT_I_TRANS_FAIL:
		return PACKET_TRANSACTION_FAILURE;
	case ETM4_PKT_I_TIMESTAMP:
		return PACKET_TIMESTAMP;
	case ETM4_PKT_I_CCNT_F2 ... ETM4_PKT_I_CCNT_F3:
		return PACKET_CYCLE_COUNT;
	case ETM4_PKT_I_ASYNC:
		return PACKET_ASYNC;
	case ETM4_PKT_I_TRACE_INFO:
		return PACKET_TRACE_INFO;
	case ETM4_PKT_I_TRACE_ON:
		return PACKET_TRACE_ON;
	case ETM4_PKT_I_DISCARD:
		return PACKET_DISCARD;
	case ETM4_PKT_I_OVERFLOW:
		return PACKET_OVERFLOW;
	case ETM4_PKT_I_Q:
		return PACKET_Q;
	case ETM4_PKT_I_COMMIT ... ETM4_PKT_I_CANCEL_F3:
		return PACKET_SPECULATION;
	case ETM4_PKT_I_COND_I_F2 ... ETM4_PKT_I_COND_I_F3:
		return PACKET_CONDITIONAL;
	case ETM4_PKT_I_NUM_DS_MKR ... ETM4_PKT_I_UNNUM_DS_MKR:
		return PACKET_DATA_SYNC;
	case ETM4_PKT_I_FUNC_RET:
	case ETM4_PKT_I_EXCEPT_RTN ... ETE_PKT_I_TRANS_COMMIT:
	case ETM4_PKT_I_IGNORE:
	case ETM4_PKT_I_EVENT:
	case ETE_PKT_I_TS_MARKER:
		return PACKET_NO_EFFECT;
	case ETM4_PKT_I_NOTSYNC:
		return PACKET_UNSYNCED;
	case ETM4_PKT_I_INCOMPLETE_EOT:
		return PACKET_INCOMPLETE;
	case ETM4_PKT_I_BAD_SEQUENCE:
	case ETM4_PKT_I_BAD_TRACEMODE:
		return PACKET_MALFORMED;
	case ETM4_PKT_I_RESERVED:
		return PACKET_RESERVED;
	case ETM4_PKT_I_RESERVED_CFG:
		return PACKET_DISABLED;
	default:
		return PACKET_UNKNOWN;
	}
}

/* No two headers stand for the same atoms. */
static u8 atom_header(const ocsd_etmv4_i_pkt *packet)
{
	for (u8 header = 0xff; header >= FIRST_ATOM_HEADER; header--) {
		struct atoms atoms = atoms_of_header(header);

		if (atoms.count == packet->atom.num && atoms.bits == packet->atom.En_bits)
			return header;
	}
	return 0;
}

static void convert(struct packet *to, const ocsd_etmv4_i_pkt *from)
{
	const etmv4_trace_info_t *info = &from->trace_info;

	to->kind = packet_kind(from->type);
	to->address = from->v_addr.val;
	to->thumb = from->v_addr_ISA;
	to->context = (struct packet_context){
		.level = from->context.EL,
		.a64 = from->context.SF,
		.secure = !from->context.NS,
		.updated = from->context.updated,
		.has_context_id = from->context.updated_c,
		.has_vmid = from->context.updated_v,
		.context_id = from->context.ctxtID,
		.vmid = from->context.VMID,
	};
	to->exception = from->exception_info.exceptionType;
	to->at_target = from->exception_info.addr_interp == EXCEPTION_AT_TARGET;
	to->cycles = from->cycle_count;
	to->timestamp = from->ts.timestamp;
	to->enabled.cycle_counts = info->bits.cc_enabled;
	to->enabled.conditionals = info->bits.cond_enabled;
	to->enabled.loads_or_stores = info->bits.p0_load || info->bits.p0_store;
	to->header = to->kind == PACKET_ATOMS ? atom_header(from) : from->err_hdr_val;
	to->intended = packet_kind(from->err_type);
}

static ocsd_datapath_resp_t on_packet(const void *context, ocsd_datapath_op_t operation,
				      ocsd_trc_index_t index, const void *opaque)
{
	struct source *source = (struct source *)context;
	const ocsd_etmv4_i_pkt *packet = opaque;
	struct tree *tree = source->tree;

	if (operation != OCSD_OP_DATA ||
	    (tree->detail == OPENCSD_OFFSETS && packet_kind(packet->type) == PACKET_ATOMS))
		return OCSD_RESP_CONT;
	if (tree->detail == OPENCSD_TEXT) {
		/* ETE packets have the same form. */
		tree->text[0] = '\0';
		ocsd_pkt_str(OCSD_PROTOCOL_ETMV4I, packet, tree->text, sizeof(tree->text));
		source->packet.text = tree->text;
	}
	source->packet.offset = index;
	convert(&source->packet, packet);
	tree->client.packet(tree->client.context, source->unit, &source->packet);
	return OCSD_RESP_CONT;
}

/* From the output of OpenCSD's full decoder to the elements of a stretch. */

static enum branch_kind branch_kind(const ocsd_generic_trace_elem *range)
{
	ocsd_instr_type type = range->last_i_type;

	if (!range->last_instr_exec || (type != OCSD_INSTR_BR && type != OCSD_INSTR_BR_INDIRECT))
		return BRANCH_NONE;

	switch (range->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return BRANCH_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V8_ERET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return BRANCH_RETURN;
	default:
		return BRANCH_JUMP;
	}
}

static void doubt_returns(struct pass *pass, const struct unit *unit)
{
	if (unit->values[UNIT_CONFIGR] & TRCCONFIGR_RS)
		add_shared(&pass->misread_returns, 1);
}

/* OpenCSD pops the return stack for an exception that gives a branch's target (its issue 88). */
static void watch_packet(const void *context, ocsd_datapath_op_t operation,
			 ocsd_trc_index_t index __unused, const void *opaque, u32 size __unused,
			 const u8 *bytes __unused)
{
	const ocsd_etmv4_i_pkt *packet = opaque;
	const struct source *source = context;

	if (operation == OCSD_OP_DATA && packet->type == ETM4_PKT_I_EXCEPT &&
	    packet->exception_info.addr_interp == EXCEPTION_AT_TARGET)
		doubt_returns(source->tree->decoder->worker->pass, source->unit);
}

static void add_range(struct stretch *stretch, const ocsd_generic_trace_elem *range)
{
	stretch_add(stretch, (struct element){
		.kind = ELEMENT_DECODED_RANGE,
		.last_size = range->last_instr_sz,
		.leaving = branch_kind(range),
		.thumb = range->isa == ocsd_isa_thumb2,
		.executed = range->last_instr_exec,
		.value = range->en_addr - range->st_addr,
		.address = range->st_addr,
	});
}

static void add_exception(struct stretch *stretch, const ocsd_generic_trace_elem *exception)
{
	stretch_add(stretch, (struct element){
		.kind = exception->excep_ret_addr ? ELEMENT_DECODED_EXCEPTION : ELEMENT_RESTART,
		.value = exception->exception_number,
		.address = exception->en_addr,
	});
	/* OpenCSD reads the code that follows at once, so the thread must be up to date. */
	stretch_end(stretch);
}

static enum stretch_event add_context(struct stretch *stretch, const ocsd_pe_context *context)
{
	enum stretch_event event =
		stretch_add_context(stretch, context->bits64,
				    context->ctxt_id_valid ? &context->context_id : NULL,
				    context->vmid_valid ? &context->vmid : NULL);

	/*
	 * OpenCSD does not pop the return stack before a Source Address packet. It
	 * may not let an ETE's packets be watched, so any ETE's trace is in doubt.
	 */
	if (stretch->stream.unit->ete)
		doubt_returns(stretch->stream.locator.pass, stretch->stream.unit);
	stretch_end(stretch);
	return event;
}

/* OpenCSD reports one overflow in several ways. */
static void add_overflow(struct stretch *stretch)
{
	stretch_end(stretch);
	if (!stretch->stream.broken)
		stretch_gap(stretch, GAP_OVERFLOW);
}

static enum stretch_event add_decoded(struct stretch *stretch,
				      const ocsd_generic_trace_elem *decoded)
{
	stretch->decoded = true;
	switch (decoded->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		add_range(stretch, decoded);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		stretch_add(stretch, (struct element){
			.kind = ELEMENT_DECODED_MISS,
			.address = decoded->st_addr,
		});
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		add_exception(stretch, decoded);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		if (decoded->unsync_eot_info == UNSYNC_OVERFLOW)
			stretch_gap(stretch, GAP_OVERFLOW);
		else if (decoded->unsync_eot_info > UNSYNC_DISCARD &&
			 decoded->unsync_eot_info != UNSYNC_EOT)
			stretch_gap(stretch, GAP_DAMAGE);
		else if (stretch->reading.has_context)
			stretch_lose_sync(stretch);
		break;
	case OCSD_GEN_TRC_ELEM_EO_TRACE:
		add_overflow(stretch);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (decoded->trace_on_reason == TRACE_ON_OVERFLOW)
			add_overflow(stretch);
		stretch_add_trace_on(stretch);
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		if (decoded->has_cc)
			stretch_add(stretch, (struct element){
				.kind = ELEMENT_CYCLES,
				.value = decoded->cycle_count,
			});
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		stretch_add_timestamp(stretch, decoded->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		return add_context(stretch, &decoded->context);
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_MEMTRANS:
		stretch_add(stretch, (struct element){ .kind = ELEMENT_RESTART });
		break;
	default:
		break;
	}
	return STRETCH_GOES_ON;
}

static struct stretch *find_stretch(const struct tree *tree, u8 id)
{
	const struct unit *unit = tree->delegate ? tree->delegate->unit :
						   tree->sources[id % TRACE_IDS].unit;

	return unit ? cpu_decoder_stretch(tree->decoder, unit) : NULL;
}

static bool is_of_flow(const ocsd_generic_trace_elem *element)
{
	return element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
	       element->elem_type == OCSD_GEN_TRC_ELEM_ADDR_NACC ||
	       element->elem_type == OCSD_GEN_TRC_ELEM_EXCEPTION;
}

static ocsd_datapath_resp_t on_element(const void *context, ocsd_trc_index_t index, u8 id,
				       const ocsd_generic_trace_elem *element)
{
	const struct tree *tree = context;
	enum stretch_event event;
	struct stretch *stretch;

	/* Every decoder of a tree reports the end, whether it had trace or not. */
	if (element->elem_type == OCSD_GEN_TRC_ELEM_EO_TRACE &&
	    element->unsync_eot_info != UNSYNC_OVERFLOW)
		return OCSD_RESP_CONT;
	if (tree->delegate && tree->delegate->delegation == DELEGATE_FLOW && !is_of_flow(element))
		return OCSD_RESP_CONT;

	stretch = find_stretch(tree, id);
	event = stretch ? add_decoded(stretch, element) : STRETCH_GOES_ON;
	if (event == STRETCH_GOES_ON || !cpu_decoder_context(tree->decoder, stretch, event, index))
		return OCSD_RESP_CONT;
	if (!tree->delegate)
		return OCSD_RESP_WAIT;
	tree->delegate->wants_pause = true;
	return OCSD_RESP_CONT;
}

static u32 read_code(const void *tree, ocsd_vaddr_t address, ocsd_mem_space_acc_t space __unused,
		     u8 id, u32 wanted, u8 *code)
{
	struct stretch *stretch = find_stretch(tree, id);
	const struct region *region;
	u64 size;

	if (!stretch)
		return 0;
	region = stream_code(&stretch->stream, address, &size);
	size = min_u64(size, wanted);
	if (size)
		memcpy(code, region->image->bytes + (address - region->bias), size);
	/* OpenCSD wants a word even for a T32 instruction of two bytes that ends the code. */
	if (size == 2 && wanted >= 4 && stretch->stream.a32) {
		memset(code + 2, 0, 2);
		size = 4;
	}
	return size;
}

/* Building a tree, and feeding it a chunk. */

static ocsd_err_t create_decoder(struct tree *tree, const struct unit *unit, u8 *id)
{
	int flags = tree->decoder ? FULL_DECODER_FLAGS : OCSD_CREATE_FLG_PACKET_PROC;
	const u64 *values = unit->values;
	ocsd_etmv4_cfg etm = {
		.reg_idr0 = values[UNIT_IDR0],
		.reg_idr1 = values[UNIT_IDR1],
		.reg_idr2 = values[UNIT_IDR2],
		.reg_idr8 = values[UNIT_IDR8],
		.reg_configr = values[UNIT_CONFIGR],
		.reg_traceidr = values[UNIT_TRACE_ID],
		/* Pointer authentication adds branches, which the newest architecture knows. */
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};
	const ocsd_ete_cfg ete = {
		etm.reg_idr0, etm.reg_idr1, etm.reg_idr2, etm.reg_idr8, values[UNIT_DEVARCH],
		etm.reg_configr, etm.reg_traceidr, etm.arch_ver, etm.core_prof,
	};

	if (unit->ete && tree->decoder)
		return ocsd_dt_create_decoder(tree->handle, OCSD_BUILTIN_DCD_ETE, flags, &ete, id);

	/* Older libraries pass on an ETE's packets only if it is described as an "ETMv5". */
	if (unit->ete)
		etm.reg_idr1 = (ETE_ARCH_VERSION << 4 | DEVARCH_REVISION(ete.reg_devarch)) << 4;
	return ocsd_dt_create_decoder(tree->handle, OCSD_BUILTIN_DCD_ETMV4I, flags, &etm, id);
}

static ocsd_err_t add_unit(struct tree *tree, const struct unit *unit)
{
	u8 id = unit->values[UNIT_TRACE_ID];
	struct source *source = &tree->sources[id];
	ocsd_err_t code = create_decoder(tree, unit, &id);

	*source = (struct source){ .tree = tree, .unit = unit };
	if (code || (tree->decoder && unit->ete))
		return code;
	/* A tree without frames files its one decoder under ID 0. */
	id = tree->unformatted ? 0 : id;
	if (tree->decoder)
		return ocsd_dt_attach_packet_callback(tree->handle, id, OCSD_C_API_CB_PKT_MON,
						      (void *)watch_packet, source);
	return ocsd_dt_attach_packet_callback(tree->handle, id, OCSD_C_API_CB_PKT_SINK,
					      (void *)on_packet, source);
}

static int check(struct tree *tree, const struct unit *unit, ocsd_err_t code)
{
	if (code)
		return fail(tree->error,
			    "OpenCSD %s cannot decode the trace unit of CPU%u (its error %d)",
			    ocsd_get_version_str(), unit->cpu, code);
	return 0;
}

static void silence_library(void)
{
	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, 0);
}

static int build(struct tree *tree, const struct id_map *ids, const struct unit *own)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	/* Its logger would keep the last error in memory that all threads write. */
	pthread_once(&once, silence_library);
	tree->handle = tree->unformatted ? ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0) :
		       ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
					    OCSD_DFRMTR_FRAME_MEM_ALIGN |
					    OCSD_DFRMTR_RESET_ON_4X_FSYNC);
	if (!tree->handle)
		return fail(tree->error, "out of memory");

	for (unsigned int id = 0; id < TRACE_IDS; id++) {
		tree->sources[id].unit = NULL;
		if (ids->units[id] && check(tree, ids->units[id], add_unit(tree, ids->units[id])))
			return -1;
	}
	if (!tree->decoder)
		return 0;
	return check(tree, own, ocsd_dt_set_gen_elem_outfn(tree->handle, on_element, tree) ?:
		     ocsd_dt_add_callback_trcid_mem_acc(tree->handle, 0, LAST_CODE_ADDRESS,
							OCSD_MEM_SPACE_ANY, read_code, tree));
}

static void tree_destroy(struct tree *tree)
{
	pthread_mutex_lock(&library_lock);
	if (tree->handle)
		ocsd_destroy_dcd_tree(tree->handle);
	pthread_mutex_unlock(&library_lock);
	tree->handle = NULL;
}

static void rebuild(struct tree *tree, const struct id_map *ids, const struct unit *own)
{
	tree_destroy(tree);
	pthread_mutex_lock(&library_lock);
	build(tree, ids, own);
	pthread_mutex_unlock(&library_lock);
}

static ocsd_datapath_resp_t operate(struct tree *tree, ocsd_datapath_op_t operation)
{
	return ocsd_dt_process_data(tree->handle, operation, 0, 0, NULL, NULL);
}

static void tree_start(struct tree *tree, const struct part *part)
{
	const struct chunk *chunk = part->chunk;
	bool unformatted = aux_is_unformatted(&chunk->aux);
	u32 cpu = part->only ? part->only->cpu : chunk->cpu;

	if (!tree->handle || tree->cpu != cpu || tree->only != part->only ||
	    tree->unformatted != unformatted) {
		struct id_map ids;

		tree->cpu = cpu;
		tree->only = part->only;
		tree->unformatted = unformatted;
		part_map_ids(tree->units, part, &ids);
		rebuild(tree, &ids, units_find(tree->units, cpu) ?: tree->units->all);
	}
	tree->trace = chunk->trace;
	if (!unformatted)
		tree->trace.left -= tree->trace.left % FRAME_SIZE;
	tree->offset = 0;
	tree->paused = false;
	tree->ended = error_is_set(tree->error);
	if (!tree->ended)
		operate(tree, OCSD_OP_RESET);
}

static void skip(struct tree *tree, u64 size)
{
	tree->offset += take_bytes(&tree->trace, min_u64(size, tree->trace.left)).left;
}

static ocsd_datapath_resp_t feed(struct tree *tree)
{
	ocsd_datapath_resp_t response;
	u32 used = 0;

	response = ocsd_dt_process_data(tree->handle, OCSD_OP_DATA, tree->offset,
					min_u64(tree->trace.left, FEED_MAX), tree->trace.at, &used);
	skip(tree, used);
	if (used || OCSD_DATA_RESP_IS_WAIT(response))
		return response;
	skip(tree, tree->unformatted ? 1 : FRAME_SIZE);
	return OCSD_RESP_FATAL_INVALID_DATA;
}

static enum read_state tree_run(struct tree *tree)
{
	while (tree->paused || !tree->ended) {
		ocsd_datapath_resp_t response;

		if (tree->paused) {
			response = operate(tree, OCSD_OP_FLUSH);
		} else if (tree->trace.left) {
			response = feed(tree);
		} else {
			tree->ended = true;
			response = operate(tree, OCSD_OP_EOT);
		}

		tree->paused = OCSD_DATA_RESP_IS_WAIT(response);
		if (tree->paused)
			return READ_PAUSED;
		if (OCSD_DATA_RESP_IS_FATAL(response)) {
			operate(tree, OCSD_OP_RESET);
			if (!tree->unformatted)
				skip(tree, -tree->offset % FRAME_SIZE);
			return READ_DAMAGED;
		}
	}
	return READ_DONE;
}

struct opencsd_reader *opencsd_reader_new(const struct units *units, struct packet_client client,
					  enum opencsd_detail detail, struct error *error)
{
	struct opencsd_reader *reader = xcalloc(1, sizeof(*reader));

	reader->tree.units = units;
	reader->tree.client = client;
	reader->tree.detail = detail;
	reader->tree.error = error;
	return reader;
}

void opencsd_reader_free(struct opencsd_reader *reader)
{
	tree_destroy(&reader->tree);
	free(reader);
}

bool opencsd_reader_read(struct opencsd_reader *reader, struct part part)
{
	bool sound = true;

	tree_start(&reader->tree, &part);
	while (tree_run(&reader->tree) != READ_DONE)
		sound = false;
	return sound;
}

struct delegate *delegate_new(struct cpu_decoder *decoder, const struct unit *unit,
			      enum delegation delegation)
{
	struct delegate *delegate = xcalloc(1, sizeof(*delegate));
	struct id_map ids = {};

	delegate->unit = unit;
	delegate->delegation = delegation;
	delegate->tree.delegate = delegate;
	delegate->tree.decoder = decoder;
	delegate->tree.error = &decoder->worker->error;
	delegate->tree.unformatted = true;
	ids.units[unit->values[UNIT_TRACE_ID]] = unit;
	rebuild(&delegate->tree, &ids, unit);
	return delegate;
}

void delegate_free(struct delegate *delegate)
{
	if (delegate)
		tree_destroy(&delegate->tree);
	free(delegate);
}

void delegate_reset(struct delegate *delegate)
{
	delegate->wants_pause = false;
	if (!error_is_set(delegate->tree.error))
		operate(&delegate->tree, OCSD_OP_RESET);
}

bool delegate_feed(struct delegate *delegate, const u8 *bytes, size_t size)
{
	struct tree *tree = &delegate->tree;

	tree->trace = (struct cursor){ .at = bytes, .left = size };
	while (tree->trace.left && !error_is_set(tree->error)) {
		if (OCSD_DATA_RESP_IS_FATAL(feed(tree))) {
			delegate_reset(delegate);
			return false;
		}
	}
	return true;
}

bool delegate_finish(struct delegate *delegate)
{
	return error_is_set(delegate->tree.error) ||
	       !OCSD_DATA_RESP_IS_FATAL(operate(&delegate->tree, OCSD_OP_EOT));
}

bool delegate_wants_pause(struct delegate *delegate)
{
	bool wanted = delegate->wants_pause;

	delegate->wants_pause = false;
	return wanted;
}

static void *opencsd_create(struct cpu_decoder *decoder)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));

	tree->units = &decoder->worker->pass->recording->units;
	tree->decoder = decoder;
	tree->error = &decoder->worker->error;
	return tree;
}

static void opencsd_destroy(void *tree)
{
	tree_destroy(tree);
	free(tree);
}

static void opencsd_start(void *tree, const struct part *part)
{
	tree_start(tree, part);
}

static enum read_state opencsd_run(void *tree)
{
	return tree_run(tree);
}

const struct engine opencsd_engine = {
	.create = opencsd_create,
	.destroy = opencsd_destroy,
	.start = opencsd_start,
	.run = opencsd_run,
};
