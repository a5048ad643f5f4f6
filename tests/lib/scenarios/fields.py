"""Recordings for the named fields and the ways to print them."""

import recording as r

from .general import APP, START, begin

ARRAYS_FORMAT = """name: sys_enter
ID: 400
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:unsigned long args[3];\toffset:8;\tsize:24;\tsigned:0;
\tfield:short deltas[NR_DELTAS];\toffset:32;\tsize:4;\tsigned:1;
\tfield:__data_loc u32[] ids;\toffset:36;\tsize:4;\tsigned:0;

print fmt: ""
"""


def modes(rec):
    """A sample in each CPU mode, whose number is its period."""
    event = rec.event("cpu-clock")
    begin(rec)
    for mode in range(1, 6):
        rec.sample(event, START + mode, 100, misc=mode, ip=APP, period=mode)
    rec.write_rounds()


def arrays(rec):
    """Three tracepoint samples. Number N has args N, 2^40 + N and 7, deltas -N and N, and N ids from 50 up."""
    event = rec.event("raw_syscalls:sys_enter", 2, 400, parts="ip tid time period raw")
    rec.trace_formats([("raw_syscalls", ARRAYS_FORMAT)])
    begin(rec)
    for n in range(3):
        raw = rec.pack(f"HHi3Q2hI{n}I", 400, 0, 100, n, 2**40 + n, 7, -n, n, 40 | 4 * n << 16, *range(50, 50 + n))
        rec.sample(event, START + n, 100, ip=APP, period=1, raw=raw)
    rec.write_rounds()


def awkward_names(rec):
    """A sample for each of some thread names that a spreadsheet could misread."""
    event = rec.event("cpu-clock")
    begin(rec)
    for n, name in enumerate(["plain", "a,b", 'say "hi"', "=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a\nb"]):
        rec.comm(name, 200 + n)
        rec.sample(event, START + n, 200 + n, ip=APP, period=1)
    rec.write_rounds()


def thread_counts(rec):
    """As from perf stat record --per-thread -I 100. In round N, thread T gains 100 N cycles, and T times that."""
    for config, name in enumerate(("cycles", "instructions")):
        rec.event(name, 0, config, parts="", period=0, flags="exclude_guest", ids=[config + 1],
                  read_format=r.ENABLED | r.RUNNING)
    rec.stat_maps([r.NONE], 100, threads=(701, 702))
    for number in (1, 2):
        elapsed = number * 10**8
        for event in rec.events:
            for index in (0, 1):
                total = 50 * number * (number + 1) * (index + 1) ** event.config
                rec.add(r.STAT, rec.pack("QIIQQQ", event.ids[0], r.NONE, index, total, elapsed, elapsed))
        rec.add(r.STAT_ROUND, rec.words([0, elapsed]))


def long_uptime(rec):
    """One sample at a time that a double cannot hold."""
    event = rec.event("cpu-clock")
    begin(rec)
    rec.sample(event, 2**54 + 1, 100, ip=APP, period=1)
    rec.write_rounds()


def build_like(rec):
    """Thirty short cc1 processes have 90% of the weight, though make has more samples."""
    event = rec.event("cpu-clock")
    begin(rec, comm="make")
    for n in range(30):
        rec.comm("cc1", 200 + n)
        rec.mmap("/usr/lib/gcc/cc1", 200 + n, APP, 0x1000)
        rec.sample(event, START + 10 * n, 200 + n, ip=APP, period=18)
        for extra in (1, 2):
            rec.sample(event, START + 10 * n + extra, 100, ip=16, period=1)
    rec.write_rounds()


def ids_in_place_by_chance(rec):
    """Two events have their ids in the same place, but one of them behind a data address."""
    events = [rec.event("cpu-clock", ids=[1], parts="ip tid time id"),
              rec.event("page-faults", 1, 2, ids=[2], parts="tid time addr id")]
    begin(rec)
    for event in events:
        rec.sample(event, START, 100)
    rec.write_rounds()


def time_that_looks_like_an_id(rec):
    """The second event's trailer has its time where the first's has its id."""
    rec.event("cpu-clock", ids=[1], parts="ip tid time id cpu")
    rec.event("page-faults", 1, 2, ids=[2], parts="ip tid time id")
    begin(rec)
    rec.add(r.LOST_SAMPLES, rec.words([5, 100, 2, 77]))


def registers_of_a_later_perf(rec):
    """A kernel sample whose registers, of an unknown layout, hide where its other parts are."""
    rec.event("cpu-clock", ids=[1], parts="ip tid time regs_intr phys_addr")
    begin(rec)
    rec.add(r.SAMPLE, rec.words([2**64 - 4096, 100, START, 6, 1, 2, 3]), r.KERNEL)
