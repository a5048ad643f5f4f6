"""Recordings of code that a JIT compiler made, and the jitdump files that describe it."""

import os
import struct

import recording as r

from .general import APP, LIBRARY, START

CODE = 0x10000


def pairs(text):
    return [[int(number, 0) for number in item.split("@")] for item in str(text).split(",")]


def jit_code(rec, at="0@1", path="//anon", pid=5000007, dump="", clockid=1, here=0, **machine):
    """Samples at DISTANCE@TIME from the code's start and the recording's. A shorter list gives a prefix."""
    event = rec.event("cpu-clock", ids=[1], clockid=max(clockid, 0),
                      flags="sample_id_all" + " use_clockid" * (clockid >= 0))
    rec.machine(**(dict(host=os.uname().nodename, release=os.uname().release) if here else machine))
    rec.add(r.FINISHED_INIT)
    rec.mmap(path, pid, CODE, 0x10000000, CODE if path == "//anon" else 0, time=START)
    if dump:
        rec.mmap(dump, pid, LIBRARY, 0x1000, time=START)
    for distance, time in pairs(at):
        rec.sample(event, START + time, pid, ip=CODE + distance, period=1)
        rec.write_rounds()
        rec.add(r.FINISHED_ROUND)


def write_jitdump(path, entries, start=START, order="<"):
    """An entry is (time, distance, size, name), or (time, distance, size, the distance that it moved from)."""
    with open(path, "wb") as out:
        out.write(struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 62, 0, 7, start, 0))
        for time, distance, size, what in entries:
            address = CODE + distance
            if isinstance(what, str):
                kind, body = 0, struct.pack(order + "4Q", address, address, size, 0) + what.encode() + bytes(1 + size)
            else:
                kind, body = 1, struct.pack(order + "5Q", address, CODE + what, address, size, 0)
            out.write(struct.pack(order + "IIQII", kind, 24 + len(body), start + time, 7, 7) + body)


def covered_text(rec, binary="", offset=0, covered="program", earlier=0):
    """Anonymous code lies over the second page of a program or of a library, and has a sample."""
    event = rec.event("cpu-clock", ids=[1])
    rec.machine()
    if covered == "library":
        rec.mmap("/no/such/app", 100, LIBRARY, 0x1000)
    rec.mmap(binary, 100, APP - 0x10000, 0x1000)
    rec.mmap(binary, 100, APP, 0x1000 if earlier else 0x3000)
    rec.mmap("//anon", 100, APP + 0x1000, 0x1000, APP + 0x1000)
    if earlier:
        rec.mmap(binary, 100, APP + 0x2000, 0x1000, 0x2000)
    rec.sample(event, START, 100, ip=APP + offset, period=1)
    rec.write_rounds()


def forked_jit(rec, pid=5000007):
    """A process forks. Each of the two has a sample at each of two places in the code that they share."""
    event = rec.event("cpu-clock", ids=[1])
    rec.machine()
    rec.mmap("//anon", pid, CODE, 0x1000, CODE, time=START)
    rec.task(r.FORK, pid + 1, pid + 1, pid, START + 1)
    for time, (child, distance) in enumerate([(0, 0), (1, 0), (0, 0x100), (1, 0x100), (0, 0x100)]):
        rec.sample(event, START + 2 + time, pid + child, ip=CODE + distance, period=1)
    rec.write_rounds()
