// SPDX-License-Identifier: GPL-2.0
/* Misbehaves on load, to prove that the test harness notices. */
#include <linux/module.h>
#include <linux/poison.h>
#include <linux/string.h>

static char *kind = "";
module_param(kind, charp, 0);
MODULE_PARM_DESC(kind, "warning or oops");

static int __init fault_init(void)
{
	WARN(!strcmp(kind, "warning"), "a deliberate warning\n");
	if (!strcmp(kind, "oops"))
		WRITE_ONCE(*(int *)LIST_POISON1, 0);
	return 0;
}
module_init(fault_init);

MODULE_DESCRIPTION("Deliberate faults for coretap's test harness");
MODULE_LICENSE("GPL");
