# SPDX-License-Identifier: GPL-2.0
"""Forge ./perf.data, and the programs that it traces, for the decoder's general tests.

usage: scenarios.py SCENARIO [ARGUMENT]
"""
import shutil
import sys
from struct import pack

from forge import (COLLISION, CYCLES, OVERFLOW, OVERWRITE, RAW, SYNC, TAKEN, TIMESTAMPS, VMID, CID,
                   Program, Recording, address, cycles, enter, frames, jump, record, stamp, syscall,
                   write_dump)

# Both are linked at one address, so only the right one gives the right flow.
one = Program('one', 'main: bl work; svc 0; b main', 'work: nop; ret')
two = Program('two', 'begin: nop; bl toil; svc 0', 'toil: nop; nop; ret')


def run_one(tid, entry=one.entry, **context):
    return enter(entry, tid, **context) + TAKEN + jump(entry + 4) + syscall(entry + 8)


def run_two(tid):
    return enter(two.entry, tid) + TAKEN + jump(two.entry + 8) + syscall(two.entry + 12)


def started(program=one, **header):
    file = Recording(**header)
    file.exec(1, 7, program)
    return file


def plain(packets=None, trace=(), **header):
    file = started(**header)
    file.trace(10, 7, 0, SYNC + (packets or run_one(7)), **dict(trace))
    return file


def with_record(kind, body, cpu=0, **trace):
    file = plain(trace=trace)
    file.add(kind, body, 5, cpu=cpu)
    return file


def vmid():
    file = started(config=VMID)
    file.fork(3, 7, 8)
    file.trace(10, 7, 0, SYNC + run_one(8, field=VMID))
    return file


def exec_inside_a_record():
    file = plain(run_one(7) + run_two(7))
    file.exec(5, 7, two)
    return file


def fork_then_exec():
    file = started()
    file.trace(40, 7, 0, SYNC + run_one(7))
    file.trace(30, 8, 1, SYNC + run_one(8) + run_two(8))
    file.exec(20, 8, two)
    file.fork(10, 7, 8)
    return file


def migration():
    file = started()
    file.trace(20, 7, 0, SYNC + enter(one.entry + 8, 7) + TAKEN)
    file.trace(10, 7, 1, SYNC + run_one(7))
    return file


def whole_cpus():
    file = started(config=CID | TIMESTAMPS)
    file.add(15, bytes(8), 3)
    file.trace(10, 0, 0, SYNC + run_one(7) + stamp(1) + run_one(7) + stamp(3))
    file.trace(11, 0, 1, SYNC + run_one(7) + stamp(2))
    return file


def exec_then_another_cpu():
    """CPU 1's second record begins after the exec, and is examined before CPU 0's is decoded."""
    file = started(config=CID | TIMESTAMPS)
    file.add(15, bytes(8), 3)
    file.exec(5, 7, two)
    file.trace(8, 0, 1, SYNC)
    file.trace(10, 0, 0, SYNC + run_one(7) + stamp(1) + run_two(7) + stamp(2))
    file.trace(20, 0, 1, SYNC + run_two(7) + stamp(3))
    return file


def replaced_library():
    loader = Program('ld-test.so', 'load: blr x0; mov x8, 222; svc 0; blr x0')
    first = Program('a.so', 'first: nop; ret')
    second = Program('b.so', 'second: nop; nop; ret')
    base = 0x7f0000000000
    target = base + first.entry - first.base
    file = started(loader)
    file.mmap(3, 7, first, base)
    file.mmap(4, 7, second, base)
    file.trace(10, 7, 0, SYNC + enter(loader.entry, 7) + jump(target) + jump(loader.entry + 4) +
               syscall(loader.entry + 12) + enter(loader.entry + 12, 7) + jump(target) + TAKEN)
    return file


def library_replaced_later():
    """The two have the same branches, and the first runs in a record without any change."""
    loader = Program('ld-test.so', 'load: mov x8, 222; svc 0; blr x0; svc 0')
    first = Program('a.so', 'first: nop; ret')
    second = Program('b.so', 'second: nop; ret')
    base = 0x7f0000000000
    load = SYNC + enter(loader.entry, 7) + syscall(loader.entry + 8)
    call = (SYNC + enter(loader.entry + 8, 7) + jump(base + first.entry - first.base) +
            jump(loader.entry + 12))
    file = started(loader)
    file.mmap(5, 7, first, base)
    file.trace(10, 7, 0, load)
    file.trace(20, 7, 0, call)
    file.trace(30, 7, 0, load)
    file.mmap(35, 7, second, base)
    file.trace(40, 7, 0, call)
    return file


def exec_on_shared_sink():
    """The two have the same branches, and the first runs in a record of another thread."""
    first = Program('a', 'first: mov x8, 221; svc 0')
    second = Program('b', 'second: mov x8, 93; svc 0')
    run = SYNC + enter(first.entry, 7) + syscall(first.entry + 8)
    file = started(first)
    file.trace(10, 9, 0, SYNC)
    file.trace(20, 9, 0, run)
    file.exec(25, 7, second)
    file.trace(30, 7, 0, run)
    return file


def records_decode_independently():
    file = plain(enter(one.entry, 7) + TAKEN)
    file.trace(20, 7, 0, TAKEN * 3 + SYNC + run_one(7), flags=COLLISION)
    return file


def gap_flagged_twice():
    file = plain()
    file.add(11, pack('<QQQ', 0, 0, COLLISION), 20, 7, cpu=0)
    file.trace(25, 7, 1, SYNC + run_one(7), flags=COLLISION)
    file.trace(30, 7, 0, SYNC + run_one(7), flags=COLLISION)
    file.trace(40, 7, 0, SYNC + run_one(7), flags=COLLISION)
    return file


def cut_pieces(*which):
    """Each AUX record ends inside an address packet, and starts with bytes that could end one."""
    pieces = []
    for index in which:
        piece = bytes(3) + TAKEN * 4 + SYNC + run_one(7) * (index + 1) + enter(one.entry, 7) + TAKEN
        cut = b'\x9d' + address(one.entry)[:index + 2]
        pieces.append(piece + b'\x80' * (-len(piece + cut) % 14) + cut)
    file = started()
    file.batch(7, pieces)
    return file


def snapshots(keep=10 * 16, flags=0):
    """Two snapshots. Each has one AUX record outside it, one partly inside, and one inside."""
    whole = (SYNC + run_one(7)).ljust(4 * 14, b'\x80')
    file = started()
    for _ in range(2):
        file.batch(7, [whole, whole * 2, whole], OVERWRITE | flags, keep)
    return file


def filtered():
    """Only work() is traced, and it runs twice."""
    return plain((enter(one.entry + 12, 7) + jump(one.entry + 4)) * 2)


def long_trace():
    """As many MiB as the second argument says, mostly of a source that nobody decodes."""
    file = plain()
    filler = frames(bytes(14), 0x50) * 2**16
    for count in range(int(sys.argv[2])):
        file.add(11, pack('<QQQ', file.heads[0], len(filler), 0), 20 + count, 7)
        file.block(file.heads[0], filler, 7, 0)
        file.heads[0] += len(filler)
    return file


def many_cpus():
    """128 CPUs in pairs. Each pair has a sink, the same two IDs, and uses one ring."""
    file = started(cpus=128)
    for cpu in range(128):
        file.add(21, pack('<Q', 1 << 56 | (cpu // 2 + 1) << 8 | 1 + cpu % 2), 5, cpu=cpu)
        file.trace(10 + cpu, 7, cpu & ~1, SYNC + run_one(7), trace_id=1 + cpu % 2)
    return file


def dump():
    shutil.copy('one', 'moved')
    write_dump(frames(SYNC + run_one(7), 0x10) +
               frames(SYNC + run_one(8, 0x7f0000000000 + one.entry - one.base), 0x12))
    return plain()


def wrapped_dump():
    write_dump(frames(TAKEN * 20 + SYNC + run_one(7), 0x10))
    return plain()


def odd_name():
    program = Program('a"b\\c\x1b[2J\n\udcff\u00e9', 'main: bl work; svc 0; b main',
                      'work: nop; ret')
    return plain(program=program)


def compressed():
    file = plain()
    file.data += record(81, bytes(8))
    return file


SCENARIOS = {
    'version0': lambda: plain(version=0),
    'version2': lambda: plain(version=2),
    'version3': lambda: plain(version=3),
    'unformatted': lambda: plain(trace={'flags': RAW}),
    'leading_bytes': lambda: plain(trace={'before': b'\x21' + b'\xf7' * 15}),
    'hw_id': lambda: with_record(21, pack('<Q', 0x33), cpu=1, trace_id=0x33),
    'lost_records': lambda: with_record(2, pack('<QQ', 0, 3)),
    'missing_trace': lambda: with_record(11, pack('<QQQ', 0x1000, 16, 0)),
    'overflow': lambda: plain(run_one(7) + OVERFLOW + SYNC + run_one(7)),
    'damage': lambda: plain(run_one(7) + b'\x08' * 32 + SYNC + run_one(7)),
    'kernel': lambda: plain(run_one(7) + enter(0xffff800080010400, 7, level=1) + TAKEN),
    'three_cuts': lambda: cut_pieces(0, 1, 2),
    'one_cut': lambda: cut_pieces(int(sys.argv[2])),
    'wrapped_snapshots': lambda: snapshots(flags=COLLISION),
    'no_snapshot': lambda: snapshots(keep=0),
    'cycle_counts': lambda: plain(run_one(7) + cycles(100) + run_one(7), config=CID | CYCLES),
    'intel_pt': lambda: Recording(kind=1),
    'cycles': lambda: Recording(kind=0),
    'idle': started,
}

(SCENARIOS.get(sys.argv[1]) or globals()[sys.argv[1]])().write()
