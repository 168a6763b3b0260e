# SPDX-License-Identifier: GPL-2.0
"""Write ./perf.data for a scenario about threads and their address spaces."""
import random
import sys
from struct import pack

from forge import (CID, COLLISION, SYNC, TAKEN, TIMESTAMPS, Program, Recording, address, enter,
                   frames, jump, padded, record, stamp, syscall)

COMM, EXIT, FORK, AUX, SWITCH_CPU_WIDE = 3, 4, 7, 11, 15
META_INFO, INIT_MAP = 129, 134
NO_TID = 0xffffffff
SHELL, CHILD = 7, 8

# All are linked at one address, so only the right one gives the right flow.
shell = Program('shell', 'init: nop; nop', 'spawn: mov x8, 220; svc 0', 'child: mov x8, 221; svc 0',
                'restorer: mov x8, 139; svc 0')
SPAWN, AFTER_CLONE, RESTORER = 8, 16, 24
one = Program('one', 'main: bl work; mov x8, 94; svc 0', 'work: nop; ret')
two = Program('two', 'begin: nop; bl toil; mov x8, 94; svc 0', 'toil: nop; nop; ret')


def in_shell(tid, offset):
    return enter(shell.entry + offset, tid) + syscall(shell.entry + offset + 8)


def run(program, tid, exits=True):
    """The trace of a program, which either exits or is killed during an interrupt."""
    back = program.entry + (4 if program is one else 8)
    last = syscall(back + 8) if exits else b'\x06\x1d\x9d' + address(back)
    return enter(program.entry, tid) + TAKEN + jump(back) + last


def end(file, time, tid):
    file.add(EXIT, pack('<IIIIQ', tid, SHELL, tid, SHELL, time), time, tid)


def one_task(config=CID | TIMESTAMPS, program=shell):
    file = Recording(config=config)
    file.exec(2, SHELL, program)
    return file


def whole_cpus(config=CID | TIMESTAMPS, program=shell):
    file = one_task(config, program)
    file.add(SWITCH_CPU_WIDE, bytes(8), 1)
    return file


def start_thread(file, time, tid, parent=SHELL):
    file.add(FORK, pack('<IIIIQ', SHELL, SHELL, tid, parent, time), time, parent)


def reuse(exits=True, cpus=1, unseen=False, target=whole_cpus):
    """One PID runs one, two, one and two, and each CPU has a single AUX record."""
    file, traces = target(), [SYNC] * cpus
    for turn, program in enumerate((one, two) * 2):
        time = 100 * (turn + 1)
        if unseen:
            file.fork(time - 20, 2, CHILD)
            end(file, time - 10, CHILD)
        file.fork(time, SHELL, CHILD)
        file.exec(time + 10, CHILD, program)
        end(file, time + 20, CHILD)
        traces[turn % cpus] += (in_shell(CHILD, AFTER_CLONE) + stamp(2 * turn + 1) +
                                run(program, CHILD, exits) + stamp(2 * turn + 2))
    for cpu, trace in enumerate(traces):
        file.trace(1000 + cpu, 0, cpu, trace)
    return file


def signal_at_clone():
    """The first owner of the PID returns to its own clone from a signal's handler."""
    file = whole_cpus()
    file.fork(10, SHELL, CHILD)
    file.exec(20, CHILD, one)
    end(file, 30, CHILD)
    file.fork(40, SHELL, CHILD)
    file.exec(50, CHILD, two)
    child = in_shell(CHILD, AFTER_CLONE)
    file.trace(100, 0, 0, SYNC + child + in_shell(CHILD, SPAWN) + in_shell(CHILD, RESTORER) +
               child + run(one, CHILD) + child + run(two, CHILD))
    return file


def moves(config=CID | TIMESTAMPS, clock=lambda time: time):
    """A thread loads work(), and on CPU 1 toil(). Another ends CPU 0's record after that."""
    loader = Program('ld-test.so', 'load: mov x8, 222; svc 0; blr x0; svc 0', 'rest: svc 0')
    file, entry, base = one_task(config, loader), loader.entry, 0x7f0000000000

    def mark(time):
        return stamp(clock(time)) if config & TIMESTAMPS else b''

    def load(time, name, function):
        library = Program(name, f'{function}: nop; ret')
        file.mmap(time, SHELL, library, base)
        return (SYNC + enter(entry, SHELL) + syscall(entry + 8) + mark(time) +
                enter(entry + 8, SHELL) + jump(base + library.entry - library.base) +
                jump(entry + 12) + syscall(entry + 16) + mark(time + 1))

    start_thread(file, 5, CHILD)
    file.trace(40, CHILD, 0, load(10, 'a.so', 'work') +
               enter(entry + 16, CHILD) + syscall(entry + 20) + mark(35))
    file.trace(30, SHELL, 1, load(20, 'b.so', 'toil'))
    return file


def reuse_without_timestamps():
    """Two programs with the same branches use one TID, and the later one's record ends first."""
    file = whole_cpus(CID)
    for time, parent, function in (10, 5, 'work'), (30, 6, 'toil'):
        program = Program(function, 'main: mov x8, 220; svc 0',
                          f'after: bl {function}; mov x8, 94; svc 0', f'{function}: nop; ret')
        file.exec(3, parent, program)
        file.fork(time, parent, CHILD)
        end(file, time + 10, CHILD)
    after = program.entry + 8
    for cpu in 0, 1:
        file.trace(100 + cpu, 0, cpu, SYNC + enter(after, CHILD) + TAKEN + jump(after + 4) +
                   syscall(after + 12))
    return file


def two_doubts():
    """After a gap, the trace rules out the next program, but not the next library."""
    caller, base = Program('caller', 'main: svc 0; blr x0; svc 0'), 0x7f0000000000
    file = one_task(CID, caller)
    for time, function in (10, 'work'), (20, 'toil'):
        library = Program(f'{function}.so', f'{function}: nop; ret')
        file.mmap(time, SHELL, library, base)
    file.exec(30, SHELL, two)
    file.trace(5, SHELL, 0, SYNC + enter(caller.entry, SHELL) + syscall(caller.entry + 4))
    file.trace(40, SHELL, 0, SYNC + enter(caller.entry + 4, SHELL) +
               jump(base + library.entry - library.base) + jump(caller.entry + 8) +
               syscall(caller.entry + 12), COLLISION)
    return file


def held_back():
    """A shared sink gets the end of the thread's turn on CPU 0 after its turn on CPU 1."""
    file, back = whole_cpus(program=one), one.entry + 4
    trace = (frames(SYNC + enter(one.entry, SHELL) + stamp(1), 0x10) +
             frames(SYNC + enter(back, SHELL) + stamp(3) + syscall(back + 8), 0x12) +
             frames(TAKEN + jump(back) + b'\x06\x1d\x9d' + address(back), 0x10))
    file.add(AUX, pack('<QQQ', 0, len(trace), 0), 10, 0, 0)
    file.block(0, trace, 0, 0)
    return file


def exec_from_a_thread():
    """The new program starts in a record after the exec, and has the leader's TID in an older."""
    first, second = (Program(name, 'main: nop; svc 0', f'after: bl {function}; svc 0',
                             f'{function}: nop; ret')
                     for name, function in (('first', 'work'), ('second', 'toil')))
    file, entry = whole_cpus(), first.entry

    def start(tid, time):
        return SYNC + enter(entry, tid) + syscall(entry + 8) + stamp(time)

    def go_on(time):
        return (enter(entry + 8, SHELL) + TAKEN + jump(entry + 12) + syscall(entry + 16) +
                stamp(time))

    file.exec(4, SHELL, first)
    file.trace(7, 0, 0, SYNC)
    file.trace(8, 0, 1, SYNC)
    start_thread(file, 12, CHILD)
    file.exec(20, SHELL, second)
    file.trace(25, 0, 0, start(SHELL, 10) + go_on(11))
    file.trace(40, 0, 0, start(CHILD, 30))
    file.trace(60, 0, 1, SYNC + go_on(50))
    return file


def unseen_system_call():
    """The PID's first owner returns from a call whose entry is not in this CPU's trace."""
    first, second = (Program(name, 'main: nop; svc 0', f'after: bl {function}; mov x8, 94; svc 0',
                             f'{function}: nop; ret')
                     for name, function in (('first', 'work'), ('second', 'toil')))
    file, entry = whole_cpus(), first.entry
    file.exec(3, 9, second)
    file.fork(10, SHELL, CHILD)
    file.exec(20, CHILD, first)
    end(file, 30, CHILD)
    file.fork(40, 9, CHILD)
    file.trace(100, 0, 0, SYNC + in_shell(CHILD, AFTER_CLONE) +
               enter(entry, CHILD) + b'\x06\x1d\x9d' + address(entry + 4) +
               enter(entry + 8, CHILD) + TAKEN + jump(entry + 12) + syscall(entry + 20))
    return file


class WithoutThread(Recording):
    """A recording whose AUXTRACE records have no TID, as perf -a writes them."""

    def block(self, offset, data, tid, cpu):
        super().block(offset, data, NO_TID, cpu)


def idle_and_two_cpus(file):
    file.trace(10, SHELL, 0, SYNC + run(one, SHELL) + stamp(1) + run(one, 0) + stamp(3))
    file.trace(11, SHELL, 1, SYNC + run(one, SHELL) + stamp(2))
    return file


def no_switch_records():
    file = WithoutThread(config=CID | TIMESTAMPS)
    file.exec(1, SHELL, one)
    return idle_and_two_cpus(file)


def simpleperf():
    file = Recording(config=CID | TIMESTAMPS)
    start = len(file.data)
    file.mmap(0, SHELL, one)
    file.add(COMM, pack('<II', SHELL, SHELL) + padded('daemon'), 0, SHELL)
    file.features[META_INFO] = b'trace_offcpu\0false\0system_wide_collection\0true\0'
    file.data, file.features[INIT_MAP] = file.data[:start], file.data[start:]
    if sys.argv[2:]:
        file.features[INIT_MAP] += record(COMM, bytes(64))[:-8]
    return idle_and_two_cpus(file)


def named_threads():
    """Thread 8 names itself, 9 does not, and 10 is started by 8."""
    file = Recording()
    file.exec(1, SHELL, one)
    for time, parent, tid in (10, SHELL, 8), (20, SHELL, 9), (30, 8, 10):
        start_thread(file, time, tid, parent)
    file.add(COMM, pack('<II', SHELL, 8) + padded('io;pool'), 15, 8)
    for tid in SHELL, 8, 9, 10:
        file.trace(100 + tid, tid, 0, SYNC + run(one, tid))
    return file


def layers():
    """Processes fork and map over each other at random. Prints what each visit must find."""
    rng, file, page, base = random.Random(1), Recording(), 0x1000, 0x7f0000000000
    pages = [Program(f'lib{index}', 'code: .fill 8192, 4, 0xd65f03c0') for index in range(4)]
    offset = pages[0].entry - pages[0].base
    spaces = {SHELL: {}}
    for time in range(10, 12000, 10):
        pid, first = rng.choice(list(spaces)), rng.randrange(64)
        if rng.random() < 0.02:
            child = max(spaces) + 1
            spaces[child] = dict(spaces[pid])
            file.fork(time, pid, child)
        else:
            program, count = rng.choice(pages), rng.randint(1, 8)
            file.mmap(time, pid, program, base + first * page, count * page)
            spaces[pid].update({first + i: (program, i) for i in range(count)})
        file.trace(time + 1, pid, 0, SYNC)
        trace = SYNC
        for visit in rng.sample(list(spaces[pid]), min(4, len(spaces[pid]))):
            program, index = spaces[pid][visit]
            trace += enter(base + visit * page + offset, pid) + TAKEN
            print(pid, f'code+{index * page:#x} (lib{pages.index(program)})')
        file.trace(time + 2, pid, 0, trace)
    return file


SCENARIOS = {
    'killed': lambda: reuse(exits=False),
    'two_cpus': lambda: reuse(cpus=2),
    'in_a_task': lambda: reuse(cpus=2, target=one_task),
    'moves_without_timestamps': lambda: moves(config=CID),
    'moves_with_timestamps_of_0': lambda: moves(clock=lambda time: 0),
    'moves_with_0_on_one_cpu': lambda: moves(clock=lambda time: 0 if time in (20, 21) else time),
    'moves_with_a_stopped_clock': lambda: moves(clock=lambda time: 99),
    'kernel_threads': lambda: reuse(exits=False, unseen=True),
}

(SCENARIOS.get(sys.argv[1]) or globals()[sys.argv[1]])().write()
