/* SPDX-License-Identifier: GPL-2.0 */
/* The order in which the first worker decodes the chunks that are not independent. */
#ifndef CORETAP_ORDER_H
#define CORETAP_ORDER_H

#include "decode/worker.h"

/* Find out whether those chunks mix threads, and whether their order is known. */
void order_survey(struct pass *pass);
void order_decode(struct worker *worker);

#endif /* CORETAP_ORDER_H */
