// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>

#include "topology/route.h"

/* Trace buses mostly merge, so little lies downstream of any one component. */
#define MAX_VISITS	32

/**
 * struct visit - a node that a search has reached
 * @node: the node
 * @from: the visit before it
 * @via: the output of that visit's node that led here
 * @depth: hops before this one
 * @private: no other trace has joined on the way
 */
struct visit {
	struct ctap_node *node;
	u8 from;
	u8 via;
	u8 depth;
	bool private;
};

struct search {
	unsigned int nr;
	struct visit visits[MAX_VISITS];
};

static bool passes_trace(const struct ctap_node *node)
{
	return node->kind == CTAP_ETM || node->kind == CTAP_FUNNEL ||
	       node->kind == CTAP_REPLICATOR || node->kind == CTAP_ETF;
}

static bool can_enter(const struct ctap_edge *edge)
{
	const struct ctap_node *to = edge->to;

	return to && !to->unusable && to->kind != CTAP_ETM &&
	       (to->fixed || edge->in_port < CTAP_MAX_PORTS);
}

static bool visited(const struct search *search, const struct ctap_node *node)
{
	unsigned int i;

	for (i = 0; i < search->nr; i++)
		if (search->visits[i].node == node)
			return true;
	return false;
}

static void visit_outputs(struct search *search, unsigned int from)
{
	const struct visit *here = &search->visits[from];
	const struct ctap_edge *edge;

	if (!passes_trace(here->node) || here->depth + 1 == CTAP_MAX_HOPS)
		return;

	ctap_for_each_output(edge, here->node) {
		struct ctap_node *to = edge->to;

		if (!can_enter(edge) || visited(search, to) ||
		    search->nr == MAX_VISITS)
			continue;

		search->visits[search->nr++] = (struct visit) {
			.node = to,
			.from = from,
			.via = edge - here->node->outputs,
			.depth = here->depth + 1,
			.private = here->private && to->nr_inputs == 1,
		};
	}
}

/* Breadth first, so the visits end up sorted by distance. */
static void search_from(struct search *search, struct ctap_node *start)
{
	unsigned int i;

	search->visits[0] = (struct visit) { .node = start, .private = true };
	search->nr = 1;
	for (i = 0; i < search->nr; i++)
		visit_outputs(search, i);
}

static enum ctap_rule first_rule(const struct visit *visit,
				 const struct ctap_node *named,
				 const struct ctap_node *default_sink)
{
	const struct ctap_node *node = visit->node;

	/* Without frames, the bytes of two sources could not be told apart. */
	if (!ctap_is_sink(node) || (node->raw && !visit->private))
		return CTAP_RULE_NONE;
	if (node == named)
		return CTAP_RULE_NAMED;
	if (named && node->kind == named->kind)
		return CTAP_RULE_SAME_KIND;
	if (node == default_sink)
		return CTAP_RULE_DEFAULT;
	if (node->kind == CTAP_TRBE)
		return CTAP_RULE_IN_CORE;
	if (node->kind != CTAP_ETR)
		return CTAP_RULE_ON_CHIP;
	return visit->private ? CTAP_RULE_PRIVATE_MEMORY : CTAP_RULE_SHARED_MEMORY;
}

static void trace_back(const struct search *search, const struct visit *visit,
		       struct ctap_route *route)
{
	route->length = visit->depth + 1;
	route->nr_hops = route->length;

	for (;;) {
		const struct visit *from = &search->visits[visit->from];
		struct ctap_hop *hop = &route->hops[visit->depth];

		hop->node = visit->node;
		hop->private = visit->private;
		if (!visit->depth)
			return;

		hop->in_port = from->node->outputs[visit->via].in_port;
		hop[-1].out_port = from->node->outputs[visit->via].out_port;
		visit = from;
	}
}

bool ctap_route_has(const struct ctap_route *route, const struct ctap_node *node)
{
	const struct ctap_hop *hop;

	ctap_for_each_hop(hop, route)
		if (hop->node == node)
			return true;
	return false;
}

static void add_bystanders(struct ctap_route *route, const struct ctap_hop *from)
{
	const struct ctap_edge *edge;

	ctap_for_each_output(edge, from->node) {
		if (!can_enter(edge) || ctap_route_has(route, edge->to) ||
		    route->nr_hops == ARRAY_SIZE(route->hops))
			continue;

		route->hops[route->nr_hops++] = (struct ctap_hop) {
			.node = edge->to,
			.private = from->private && edge->to->nr_inputs == 1,
		};
	}
}

/* The loop also meets the hops that it adds, and so follows chains. */
static void find_bystanders(struct ctap_route *route)
{
	const struct ctap_hop *hop;

	ctap_for_each_hop(hop, route)
		if (hop->node->fixed || hop->node->kind == CTAP_ETR)
			add_bystanders(route, hop);
}

/**
 * ctap_route_find_as() - route a trace unit to the best sink that it reaches
 * @source: the unit
 * @named: the sink that the user asked for, or NULL
 * @default_sink: the one that the administrator set, or NULL
 * @format: what it must store
 * @route: receives the route
 *
 * Return: the rule that chose the sink. Under one rule, the nearest sink wins.
 */
enum ctap_rule ctap_route_find_as(struct ctap_node *source, const struct ctap_node *named,
				  const struct ctap_node *default_sink,
				  enum ctap_format format, struct ctap_route *route)
{
	enum ctap_rule best_rule = CTAP_RULE_NONE;
	const struct visit *best = NULL;
	struct search search;
	unsigned int i;

	search_from(&search, source);
	for (i = 0; i < search.nr; i++) {
		enum ctap_rule rule = first_rule(&search.visits[i], named,
						 default_sink);

		if (rule < best_rule && ctap_format_of(search.visits[i].node) & format) {
			best_rule = rule;
			best = &search.visits[i];
		}
	}

	*route = (struct ctap_route) {};
	if (best) {
		trace_back(&search, best, route);
		find_bystanders(route);
	}
	return best_rule;
}

bool ctap_node_in_cycle(struct ctap_node *node)
{
	const struct ctap_edge *edge;
	struct search search;
	unsigned int i;

	search_from(&search, node);
	for (i = 0; i < search.nr; i++)
		ctap_for_each_output(edge, search.visits[i].node)
			if (edge->to == node)
				return true;
	return false;
}
