// SPDX-License-Identifier: GPL-2.0

#include "bus.h"
#include "control.h"
#include "truth.h"

/* A reader may never come back, so a newer reply takes the oldest's place. */
#define REPLIES	16

struct reply {
	u64 ticket;
	GString *text;
	size_t sent;
};

static struct reply replies[REPLIES];
static u64 last_ticket;

static bool present(GString *reply G_GNUC_UNUSED)
{
	return true;
}

static const struct {
	const char *words;
	bool (*run)(GString *reply);
} commands[] = {
	{ "present",		present },
	{ "truth start",	truth_start },
	{ "truth stop",		truth_stop },
	{ "accesses",		bus_print_counts },
	{ "accesses start",	bus_start_log },
	{ "accesses stop",	bus_stop_log },
};

static bool execute(const char *command, GString *reply)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (!strcmp(command, commands[i].words))
			return commands[i].run(reply);

	g_string_append(reply, "unknown command; the model knows:\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(reply, "  %s\n", commands[i].words);
	return false;
}

static void discard(struct reply *reply)
{
	if (reply->text)
		g_string_free(reply->text, true);
	*reply = (struct reply){};
}

static void refuse(struct mailbox *mailbox, const char *reason)
{
	g_strlcpy(mailbox->text, reason, sizeof(mailbox->text));
	mailbox->size = strlen(mailbox->text);
	mailbox->state = MAILBOX_FAILED;
}

static void send_part(struct mailbox *mailbox)
{
	struct reply *reply = &replies[mailbox->ticket % REPLIES];
	size_t size;

	if (!reply->text || reply->ticket != mailbox->ticket) {
		refuse(mailbox, "the reply was dropped to make room for newer ones\n");
		return;
	}

	size = MIN(reply->text->len - reply->sent, sizeof(mailbox->text));
	memcpy(mailbox->text, reply->text->str + reply->sent, size);
	reply->sent += size;
	mailbox->size = size;
	mailbox->state = MAILBOX_MORE;
	if (reply->sent == reply->text->len) {
		mailbox->state = MAILBOX_DONE;
		discard(reply);
	}
}

void control_doorbell(struct mailbox *mailbox)
{
	if (mailbox->state == MAILBOX_COMMAND) {
		g_autofree char *command = g_strndup(mailbox->text, sizeof(mailbox->text));
		struct reply *reply = &replies[++last_ticket % REPLIES];

		discard(reply);
		reply->ticket = last_ticket;
		reply->text = g_string_new(NULL);
		if (!execute(command, reply->text)) {
			refuse(mailbox, reply->text->str);
			return;
		}
		mailbox->ticket = reply->ticket;
	}
	send_part(mailbox);
}
