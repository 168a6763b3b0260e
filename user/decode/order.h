/* SPDX-License-Identifier: GPL-2.0 */
/* The order in which the first worker decodes the chunks that are not independent. */
#ifndef CORETAP_ORDER_H
#define CORETAP_ORDER_H

#include "decode/worker.h"

void decode_in_order(struct worker *worker);

#endif /* CORETAP_ORDER_H */
