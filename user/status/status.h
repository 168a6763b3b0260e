/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORETAP_STATUS_H
#define CORETAP_STATUS_H

/* Print the graph of components for Graphviz. */
void print_dot(void);

#endif /* CORETAP_STATUS_H */
