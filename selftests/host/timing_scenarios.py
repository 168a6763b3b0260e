# SPDX-License-Identifier: GPL-2.0
"""Forge ./perf.data for timing_test.sh and choosing_test.sh.

usage: timing_scenarios.py SCENARIO [ARGUMENT]
"""
import sys
from struct import pack

from container import ITRACE_START
from encoder import number
from forge import (CID, OVERWRITE, SYNC, TAKEN, TIMESTAMPS, Program, Recording, address, enter,
                   jump, padded, record, syscall)

START, SLEEP = 5_000_000_000, 3_000_000
COMM, TIME_CONV = 3, 79
INSTRUCTION_FAULT, DATA_FAULT = 0xb, 0xc
WILD = 0x41414140

program = Program('program', 'main: bl work; bl nap; svc 0', 'work: nop; nop; nop; ret',
                  'nap: svc 0; ret')
main, nap = program.entry, program.entry + 28
CLOCKS = {
    'kernel': lambda time: time // 16,
    'steady': lambda time: (time + 123_456_789) // 40,
    'stopping': lambda time: time - SLEEP * (time > START + SLEEP),
    'stopped': lambda time: 12345,
    'none': None,
}


def sleeper(clock):
    """nap() is entered 3 us in, is off the CPU for 3 ms, and returns after 3.005 ms."""
    def stamp(time):
        return b'\x02' + number(CLOCKS[clock](START + time)) if CLOCKS[clock] else b''

    file = Recording(config=CID | TIMESTAMPS * bool(CLOCKS[clock]),
                     timestamp_source=1 if clock == 'kernel' else None)
    file.data += record(TIME_CONV, pack('<QQQ', 4, 16 << 4, 0))
    file.exec(1, 7, program)
    file.add(ITRACE_START, pack('<II', 7, 7), START, 7)
    file.trace(START + 6000, 7, 0, SYNC + enter(main, 7) + stamp(2000) + TAKEN + jump(main + 4) +
               TAKEN + stamp(3000) + syscall(nap + 4) + stamp(4000))
    file.add(ITRACE_START, pack('<II', 7, 7), START + SLEEP + 6000, 7, 1)
    file.trace(START + SLEEP + 11000, 7, 1, SYNC + enter(nap + 4, 7) + stamp(SLEEP + 8000) +
               jump(main + 8) + syscall(main + 12) + stamp(SLEEP + 9000))
    file.write()


def run(tid, times=1):
    """Each time is seven instructions."""
    return (enter(main, tid) + TAKEN + jump(main + 4) + TAKEN + syscall(nap + 4)) * times


def threads():
    """Process 7 has the threads 7 and 8, which is named worker. Process 9 is its child."""
    file = Recording()
    file.exec(1, 7, program)
    file.add(7, pack('<IIIIQ', 7, 7, 8, 7, 3), 3, 7)
    file.add(COMM, pack('<II', 7, 8) + padded('worker'), 4, 8)
    file.fork(5, 7, 9)
    for second, tid, cpu, times in (1, 7, 0, 1), (2, 8, 1, 2), (3, 9, 0, 4), (4, 8, 0, 8):
        file.add(ITRACE_START, pack('<II', tid, tid), second * 10**9, tid, cpu)
        file.trace(second * 10**9 + 1000, tid, cpu, SYNC + run(tid, times))
    file.write()


def snapshots():
    file = Recording()
    file.exec(1, 7, program)
    for times in 1, 2, 4:
        file.batch(7, [SYNC + run(7, times)], OVERWRITE)
    file.write()


def fault(kind, resume):
    return bytes([0x06, kind << 1 | 1, 0x9d]) + address(resume)


def crash(branch):
    """main() calls outer(), which survives a page fault and calls inner(). That goes astray."""
    crasher = Program('crasher', 'main: bl outer; nop', 'outer: nop; bl inner; ret',
                      f'inner: nop; {branch}')
    file = Recording()
    file.exec(1, 7, crasher)
    file.trace(10, 7, 0, SYNC + enter(crasher.entry, 7) + TAKEN +
               fault(DATA_FAULT, crasher.entry + 8) + enter(crasher.entry + 8, 7) + TAKEN +
               jump(WILD) + fault(INSTRUCTION_FAULT, WILD))
    file.fork(11, 7, 8)
    file.trace(20, 8, 1, SYNC + enter(crasher.entry, 8) + TAKEN +
               fault(DATA_FAULT, crasher.entry + 8) + enter(crasher.entry + 8, 8) + TAKEN)
    file.write()


if __name__ == '__main__':
    globals()[sys.argv[1]](*sys.argv[2:])
