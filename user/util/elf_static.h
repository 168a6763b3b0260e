/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The libelf.a of elfutils 0.192 calls these four, but was shipped without
 * them. They wrap tsearch() around a structure that starts with the root. Being
 * weak and hidden, they have no effect on any other libelf.
 */
#ifndef CORETAP_ELF_STATIC_H
#define CORETAP_ELF_STATIC_H

#include <search.h>
#include <stdlib.h>

#define __stand_in	__attribute__((__weak__, __visibility__("hidden")))

__stand_in void eu_search_tree_init(void **root);
__stand_in void eu_search_tree_fini(void **root, void (*release)(void *));
__stand_in void *eu_tsearch(const void *key, void **root, comparison_fn_t compare);
__stand_in void *eu_tdelete(const void *key, void **root, comparison_fn_t compare);

#endif /* CORETAP_ELF_STATIC_H */
