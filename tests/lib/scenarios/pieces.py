"""Recordings whose parts are hard to make stand alone."""

import random

import recording as r

from .general import APP, KERNEL_BASE, START, begin

MODULE, PROGRAM = 0xffffffffc0000000, 0xffffffffd0000000


def build(rec, seed=1, jobs=12, pids=1000, samples=6):
    """make starts jobs, one after another. They take turns at `pids` ids, as process or as thread."""
    rng = random.Random(seed)
    event = rec.event("cpu-clock", parts="ip tid time id cpu period callchain", ids=[11, 12])
    begin(rec, 100, "make", KERNEL_BASE, cpus=2)
    rec.kernel_map("/lib/modules/ext4.ko", MODULE, 0x1000)
    rec.kernel_map("/lib/modules/unused.ko", MODULE + 0x1000, 0x1000)
    rec.build_ids += [(r.USER, bytes([number]) * 20, f"/no/{name}") for number, name in enumerate(["as", "cc1"], 1)]
    time = START

    def now():
        nonlocal time
        time += rng.randrange(1, 2_000_000)
        return dict(time=time, cpu=rng.randrange(2))

    for job in range(jobs):
        pid, tid = (200 + (2 * job + step) % pids for step in range(2))
        name = ["cc1", "as", "ld"][job % 3]
        rec.task(r.FORK, pid, pid, 100, **now())
        rec.comm(name, pid, misc=1 << 13, **now())
        rec.mmap(f"/no/{name}", pid, 0x900000 + 0x1000 * (job % 2), 0x1000, **now())
        rec.mmap("/no/unused.so", pid, 0xa00000, 0x1000, **now())
        rec.mmap("/no/caller.so", pid, 0xb00000, 0x1000, **now())
        rec.task(r.FORK, pid, tid, pid, **now())
        symbol = rec.pack("QIHH", PROGRAM, 0x100, 1, 0) + r.text(f"bpf_prog_{job}")
        rec.side(r.KSYMBOL, symbol, pid=pid, tid=pid, **now())
        for _ in range(samples):
            kernel = rng.choice([[], [], [MODULE + 8], [PROGRAM + 8, KERNEL_BASE + 8]])
            user = [0x900008 + 0x1000 * (job % 2), 0xb00008, rng.choice([APP, 0x900008, 0x901008])]
            rec.sample(event, pid=pid, tid=rng.choice([pid, tid]), ip=(kernel + user)[0], period=rng.randrange(1, 99),
                       misc=r.KERNEL if kernel else r.USER,
                       callchain=[r.CONTEXT_KERNEL] * bool(kernel) + kernel + [r.CONTEXT_USER] + user, **now())
        rec.side(r.KSYMBOL, symbol[:14] + rec.pack("H", 1) + symbol[16:], pid=pid, tid=pid, **now())
        rec.task(r.EXIT, pid, tid, pid, **now())
        rec.task(r.EXIT, pid, pid, 100, **now())
    rec.write_rounds(10)


def thread_names(rec, names="a"):
    """A thread for each name, with one sample."""
    event = rec.event("cpu-clock")
    begin(rec)
    for number, name in enumerate(str(names).split(",")):
        rec.comm(name, 100, 101 + number)
        rec.sample(event, START + number, 100, 101 + number, ip=APP, period=1)
    rec.write_rounds()


def many_threads(rec, threads=3000, turns=2):
    event = rec.event("cpu-clock")
    begin(rec)
    for step in range(threads * turns):
        rec.sample(event, START + 1000 * step, 100, 101 + step % threads, ip=APP, period=1)
    rec.write_rounds(500)


def cgroups(rec):
    """Two samples in each of two cgroups, a millisecond apart."""
    event = rec.event("cpu-clock", parts="ip tid time cgroup")
    begin(rec)
    rec.side(r.NAMESPACES, rec.pack("II", 100, 100) + rec.words([1, 4, 4026531835]))
    for number, path in enumerate(["/first", "/second"], 1):
        rec.side(r.CGROUP, rec.words([number]) + r.text(path))
    for step in range(4):
        rec.sample(event, START + 1_000_000 * step, 100, ip=APP, cgroup=1 + step // 2)
    rec.write_rounds()


def inherited_code(rec):
    event = rec.event("cpu-clock")
    begin(rec)
    rec.mmap("//anon", 100, 0x700000, 0x1000)
    rec.task(r.FORK, 200, 200, 100, START)
    rec.sample(event, START + 1, 200, ip=0x700008, period=1)
    rec.write_rounds()
