# SPDX-License-Identifier: GPL-2.0
"""Turn one of OpenCSD's snapshots into ./perf.data and binaries, which stock perf reads too.

usage: snapshot.py DIRECTORY
"""
import os
import sys
from configparser import ConfigParser
from pathlib import Path
from struct import pack

from container import ITRACE_START, NO_CPU, PerfData, Unit, write_elf
from forge import RAW

PID = 7


def read_ini(path: Path) -> ConfigParser:
    ini = ConfigParser(interpolation=None)
    ini.read_string(path.read_text(encoding='ascii'))
    return ini


def read_unit(device: ConfigParser) -> Unit:
    """A register's name may be followed by its number, in brackets."""
    values = {name.split('(')[0]: int(value, 0) for name, value in device['regs'].items()}
    return Unit(*(values.get('trc' + name, 0) for name in
                  ('configr', 'traceidr', 'idr0', 'idr1', 'idr2', 'idr8', 'devarch')))


def read_memory(directory: Path, core: ConfigParser) -> list[tuple[int, bytearray]]:
    """Dumps that touch are merged, as straight-line code can run from one into the next."""
    dumps = []
    for dump in (core[name] for name in core.sections() if name.startswith('dump')):
        data = (directory / dump['file']).read_bytes()[int(dump.get('offset', '0'), 0):]
        dumps.append((int(dump['address'], 0), data[:int(dump.get('length', '0'), 0) or None]))

    merged: list[tuple[int, bytearray]] = []
    for address, data in sorted(dumps):
        if not merged or address > merged[-1][0] + len(merged[-1][1]):
            merged.append((address, bytearray()))
        start, memory = merged[-1]
        memory.extend(data[start + len(memory) - address:])
    return merged


def convert(directory: Path) -> None:
    """All cores are taken to run one program, and to share the first buffer."""
    snapshot = read_ini(directory / 'snapshot.ini')
    devices = [read_ini(directory / name) for name in snapshot['device_list'].values()]
    cores, sources = ([device for device in devices if device['device']['class'] == kind]
                      for kind in ('core', 'trace_source'))
    trace = read_ini(directory / snapshot['trace']['metadata'])
    buffer = trace[trace['trace_buffers']['buffers'].split(',')[0]]

    file = PerfData([read_unit(source) for source in sources], per_thread=True)
    file.exec(PID)
    for address, memory in read_memory(directory, cores[0]):
        name = f'code_{address:x}'
        build_id = write_elf(name, address, bytes(memory), [(name, address, len(memory))])
        file.mmap(PID, os.path.abspath(name), build_id, address, len(memory))
    file.add(ITRACE_START, pack('<II', PID, PID), PID)
    file.trace((directory / buffer['file']).read_bytes(), PID, NO_CPU,
               RAW if buffer['format'] == 'source_data' else 0)
    file.write()


if __name__ == '__main__':
    convert(Path(sys.argv[1]))
