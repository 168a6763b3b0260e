/* SPDX-License-Identifier: GPL-2.0 */
/* The secure trace buffers of OcteonTX2's firmware. */
#ifndef CTAP_HW_SECURE_H
#define CTAP_HW_SECURE_H

#include <linux/types.h>

/**
 * struct ctap_secure - a secure buffer, and the ordinary one that it is copied to
 * @address: of the secure one
 * @share: its size, which must be the one that ctap_secure_share() gives
 * @copy: the physical address of the other
 * @size: of that, and of the part of the secure one that is used
 */
struct ctap_secure {
	u64 address;
	size_t share;
	phys_addr_t copy;
	size_t size;
};

/* Each returns NULL, or else what firmware did, to follow "firmware ". */
const char *ctap_secure_share(size_t *size);
const char *ctap_secure_alloc(struct ctap_secure *secure, unsigned int cpu);

void ctap_secure_free(const struct ctap_secure *secure);
int ctap_secure_copy(const struct ctap_secure *secure, size_t size);

#endif /* CTAP_HW_SECURE_H */
