// SPDX-License-Identifier: GPL-2.0
/* Runs in the guest: sends its arguments to the model and prints the reply. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mailbox.h"

#define EXIT_USAGE	2

static struct mailbox mailbox __attribute__((aligned(MAILBOX_SIZE)));

static void ring(void)
{
	register uintptr_t address asm("x16") = (uintptr_t)&mailbox + DOORBELL_BIAS;
	register u64 magic asm("x17") = MAILBOX_MAGIC;

	asm volatile(".inst %c0" : : "i"(DOORBELL_INSN), "r"(address), "r"(magic) : "memory");
}

int main(int argc, char **argv)
{
	static char output[1 << 16];

	if (argc < 2)
		errx(EXIT_USAGE, "usage: present | truth start|stop | accesses [start|stop]");

	for (int i = 1; i < argc; i++) {
		size_t room = sizeof(mailbox.text) - mailbox.size;
		int size = snprintf(mailbox.text + mailbox.size, room, "%s%s",
				    i > 1 ? " " : "", argv[i]);

		if (size < 0 || (size_t)size >= room)
			errx(EXIT_USAGE, "the command is too long");
		mailbox.size += size;
	}

	if (setvbuf(stdout, output, _IOFBF, sizeof(output)))
		err(EXIT_FAILURE, "cannot buffer the reply");
	do {
		ring();
		if (mailbox.state == MAILBOX_COMMAND)
			errx(EXIT_FAILURE, "this machine is not the virtual board");
		if (mailbox.state == MAILBOX_FAILED)
			errx(EXIT_FAILURE, "%.*s", (int)mailbox.size - 1, mailbox.text);
		if (fwrite(mailbox.text, 1, mailbox.size, stdout) != mailbox.size)
			break;
	} while (mailbox.state == MAILBOX_MORE);

	if (ferror(stdout) || fclose(stdout))
		err(EXIT_FAILURE, "cannot write the reply");
	return EXIT_SUCCESS;
}
