# SPDX-License-Identifier: GPL-2.0
"""The host's part of random_test.sh: compare each seed's recording with what ran.

usage: random_compare.py CORETAP DIRECTORY FIRST COUNT

The model says what each thread ran, where and in which order. The workload's log says
which functions it called. Nothing else may be decoded, and all of it must be
unless "report --strict" fails. Lost records can hide an exec or a mapping, so a
result that is called uncertain may be wrong, but only seldom.
"""

import collections
import contextlib
import functools
import itertools
import json
import os
import resource
import shutil
import struct
import subprocess
import sys

# struct entry in churn.c
ENTRY = struct.Struct('<24s24s12sI')
OUTPUT_LIMIT = 1 << 29
MOST_LINES = 1 << 26
BINARIES = '--buildid-dir', '../cache', '--symfs', os.environ['CORETAP_CACHE'] + '/guest'


class Mismatch(Exception):
    pass


class Uncertain(Exception):
    pass


def read(name):
    with open(name, errors='replace') as file:
        return file.read().strip()


def sequence(tid, cpu, ordered):
    """Names a sequence of addresses. Without timestamps, the order between CPUs is unknown."""
    return f'thread {tid}' + ('' if ordered else f' on CPU{cpu}')


def read_truth(ordered):
    """Returns the addresses that ran in each sequence, with the CPU in their top byte."""
    ran = collections.defaultdict(list)

    @functools.cache
    def parse(line):
        cpu, tid, _, address, count = line.split()
        start = int(cpu) << 56 | int(address, 16)
        return (ran[sequence(int(tid), int(cpu), ordered)],
                tuple(range(start, start + 4 * int(count), 4)))

    with open('truth', 'rb') as file:
        for addresses, more in map(parse, file):
            addresses += more
    return ran


def read_log():
    """Returns the calls of each TID and function, and the global TID for each local one."""
    calls, tids, function = collections.Counter(), {}, None
    with open('calls', 'rb') as file:
        for *texts, count in ENTRY.iter_unpack(file.read()):
            tid, local, function = (text.rstrip(b'\0').decode().split('/')[-1] for text in texts)
            tids[int(local)] = int(tid)
            calls[int(tid), function] += count
    if function != 'end':
        raise Mismatch('the workload failed: ' + read('record.err'))
    return +calls, tids


@contextlib.contextmanager
def run(coretap, verb, *options):
    """Yields the process, whose output is a pipe: a listing may be too large for a file."""
    with open(verb + '.err', 'w') as errors, \
         subprocess.Popen(['timeout', '120', coretap, verb, *BINARIES, *options],
                          stdout=subprocess.PIPE, stderr=errors) as process:
        yield process
    if process.returncode not in (0, 1):
        raise Mismatch(f'{verb} ended with status {process.returncode}: ' + read(verb + '.err'))


def read_script(lines, tids, ordered):
    """Returns the decoded addresses and calls, in the forms of read_truth() and read_log()."""
    decoded, calls = collections.defaultdict(list), collections.Counter()

    @functools.cache
    def parse(line):
        if line.startswith(b'#'):
            return [], None, None
        tid, cpu, address, place, _ = line.decode().split(' ', 4)
        tid = tids.get(int(tid), int(tid))
        function, _, offset = place.partition('+')
        is_call = function.startswith('churn_') and offset == '0x0'
        return (decoded[sequence(tid, cpu, ordered)], int(cpu) << 56 | int(address, 16),
                is_call and (tid, function))

    for addresses, address, call in map(parse, lines):
        addresses.append(address)
        if call:
            calls[call] += 1
    return decoded, calls


def check_addresses(decoded, ran, complete):
    for name, addresses in decoded.items():
        truth = ran.get(name, [])
        if addresses == truth:
            continue
        rest = iter(truth)
        if not all(address in rest for address in addresses):
            same = len(os.path.commonprefix([addresses, truth]))
            raise Mismatch(f'{name} did not run what was decoded: of '
                           f'{len(addresses)} instructions and {len(truth)} that ran, '
                           f'the first {same} agree')
    for name, truth in ran.items():
        missing = len(truth) - len(decoded.get(name, []))
        if complete and missing:
            raise Mismatch(f'{missing} of the {len(truth)} instructions of {name} '
                           'are missing, and no loss is reported')


def check_counts(verb, counted, true, complete):
    for key in sorted(counted.keys() | true.keys()):
        if counted[key] > true[key] or (complete and counted[key] < true[key]):
            raise Mismatch(f'{verb} counts {counted[key]} for {key}, and not {true[key]}')


def compare(coretap):
    """Returns whether the result is complete, and the instructions decoded and run."""
    if read('status') != '0':
        raise Mismatch('the recording failed: ' + read('record.err'))
    ordered = 'timestamp=0' not in read('command')
    ran = read_truth(ordered)
    calls, tids = read_log()
    with run(coretap, 'report', '--strict', '--json') as process:
        text = process.stdout.read(OUTPUT_LIMIT)
    complete = not process.returncode
    # A longer listing is cut off, which kills the tool and so fails the seed.
    with run(coretap, 'script', '--show', 'instructions') as process:
        lines = itertools.islice(process.stdout, MOST_LINES)
        decoded, decoded_calls = read_script(lines, tids, ordered)
    if not text:
        raise Mismatch('there is no report: ' + read('report.err'))
    report = json.loads(text)
    counted = collections.Counter(instructions=report['instructions'])
    true = collections.Counter(instructions=sum(map(len, ran.values())))
    for function in report['functions']:
        if function['name'].startswith('churn_'):
            counted[function['name']] += function['calls']
    for (_, function), count in calls.items():
        true[function] += count
    try:
        check_addresses(decoded, ran, complete)
        check_counts('script', decoded_calls, calls, complete)
        check_counts('report', counted, true, complete)
    except Mismatch as error:
        if report['uncertain']:
            raise Uncertain(error) from error
        raise
    return complete, counted['instructions'], true['instructions']


def main():
    coretap, directory = map(os.path.abspath, sys.argv[1:3])
    first, count = map(int, sys.argv[3:])
    exact = lossy = uncertain = all_decoded = all_ran = 0

    resource.setrlimit(resource.RLIMIT_FSIZE, (OUTPUT_LIMIT, OUTPUT_LIMIT))
    print(f'TAP version 13\n1..{count + 3}')
    for number, seed in enumerate(range(first, first + count), 1):
        os.chdir(f'{directory}/{seed}')
        try:
            complete, decoded, ran = compare(coretap)
        except Mismatch as error:
            for line in f'{read("command")}\n{error}\nsee {os.getcwd()}'.splitlines():
                print('#', line)
            print(f'not ok {number} seed {seed}', flush=True)
            continue
        except Uncertain as error:
            uncertain += 1
            print(f'ok {number} seed {seed}: called uncertain, and {error}', flush=True)
            continue
        exact += complete
        lossy += not complete
        all_decoded += decoded
        all_ran += ran
        print(f'ok {number} seed {seed}:', 'exact,' if complete else 'a loss is reported,',
              f'{decoded} of {ran} instructions', flush=True)
        shutil.rmtree(os.getcwd())

    # A tool that decoded nothing and reported a loss would pass every seed.
    bounds = {'a sixth of the seeds are exact': exact >= count // 6,
              'half of the instructions are decoded': all_decoded > all_ran // 2,
              'lost records mislead one seed in a hundred at most': uncertain * 100 < count + 100}
    wrong = count - exact - lossy - uncertain
    print(f'# {exact} exact, {lossy} with a reported loss, {uncertain} uncertain, {wrong} wrong; '
          f'{all_decoded} of {all_ran} instructions were decoded')
    for number, (name, holds) in enumerate(bounds.items(), count + 1):
        print('ok' if holds else 'not ok', number, name)
    return not all(bounds.values()) or wrong > 0


if __name__ == '__main__':
    sys.exit(main())
