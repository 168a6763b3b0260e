# SPDX-License-Identifier: GPL-2.0
# Count the cases in a job's log, and print "PASSED FAILED SKIPPED".
#
# The log is TAP as run_kselftest.sh writes it: a result for each program,
# after that program's own TAP behind "# ". What goes wrong outside any case
# (a program that dies, a plan that is not met, a job whose exit status is not
# 0) counts as one more failure. Skips and failures are told on stderr.
#
# usage: awk -v job=NAME -v status=N -f tally.awk LOG

function tell(what, text)
{
	printf "  %-7s %s: %s\n", what, job, text > "/dev/stderr"
}

function broken(why)
{
	failed++
	tell("FAIL", why)
}

function case_name(line)
{
	sub(/^# (not )?ok [0-9]* *(- )?/, "", line)
	return line
}

/^1\.\.[0-9]+/		{ programs_planned += substr($1, 4) }
/^# 1\.\.[0-9]+/	{ planned += substr($2, 4) }
/^# (not )?ok( |$)/	{ ran++ }

/^# not ok( |$)/ {
	case_failed = 1
	broken(case_name($0))
}

/^# ok( |$)/ {
	if (toupper($0) ~ /# SKIP/) {
		skipped++
		tell("SKIP", case_name($0))
	} else {
		passed++
	}
}

/^(not )?ok / {
	programs++
	if (!ran || ran != planned)
		broken(sprintf("%d of %d planned cases ran: %s", ran, planned, $0))
	else if ($1 == "not" && !case_failed)
		broken($0)
	ran = planned = case_failed = 0
}

END {
	if (status)
		broken("ended with status " status)
	else if (!programs || programs != programs_planned)
		broken(sprintf("%d of %d planned programs ran", programs, programs_planned))
	print passed + 0, failed + 0, skipped + 0
}
