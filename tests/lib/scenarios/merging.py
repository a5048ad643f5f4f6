"""Recordings for the tests of merging."""

import recording as r

from .general import APP, KERNEL_BASE, LIBRARY, START, begin


def split_by_cpu(rec, cpu=-1, restated="timed"):
    """Two threads of a daemon, each on its own CPU and in its own binary, read as a group.

    With `cpu` it is that CPU's piece, which tells again of only the thread and map that it needs,
    just before its first sample. With restated=untimed those records have no time.
    """
    for index, name in enumerate(("cpu-clock", "page-faults")):
        rec.event(name, 1, 2 * index, ids=[1 + 2 * index, 2 + 2 * index], parts="ip tid time id cpu period read",
                  read_format=r.READ_ID | r.GROUP)
    rec.groups.append((0, 2))
    rec.machine()
    if restated == "untimed":
        rec.features[14] = rec.pack("IIQQ", 1, 0, 8_000_000, 1_234_567) + rec.string("0-1")
    threads = [(100, "main", "/no/such/app", APP, START), (101, "helper", "/no/such/lib.so", LIBRARY, START + 5500)]
    for number, (tid, name, path, start, first) in enumerate(threads):
        if cpu not in (-1, number):
            continue
        time = first - 1 if cpu >= 0 and restated == "timed" else 0
        for forked in {100, tid} if cpu >= 0 else {tid}:
            parent = 1 if forked == 100 else 100
            rec.side(r.FORK, rec.pack("IIIIQ", 100, parent, forked, parent, 0), time, 100, forked, misc=1 << 13)
        rec.comm(name, 100, tid, time=time)
        rec.mmap(path, 100, start, 0x1000, time=time)
        for step in range(1, 11):
            rec.sample(rec.events[0], first + 1000 * step, 100, tid, number, ip=start + step, period=1,
                       read=(0, 0, [(100 * step * step, 1 + number), (7 * step, 3 + number)]))
    rec.write_rounds(4)


def coarse_clock(rec, flags="sample_id_all"):
    """Each of three times has six samples of one thread: three are equal, and three differ only in `addr`."""
    event = rec.event("page-faults", 1, 2, ids=[1], parts="ip tid time addr", period=1, flags=flags)
    begin(rec)
    for tick in range(3):
        for address in (8, 8, 1, 8, 2, 3):
            rec.sample(event, START + tick, 100, ip=APP, addr=address)
    rec.write_rounds(4)


def many_maps(rec, maps=1000, samples=1000):
    """A process that has many maps before the recording starts, and a marker after each sample."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time", period=1)
    rec.machine()
    rec.comm("app", 100)
    for number in range(maps):
        rec.mmap(f"/no/lib{number % 100}.so", 100, LIBRARY + 0x1000 * number, 0x1000)
    for step in range(samples):
        rec.sample(event, START + step, 100, ip=LIBRARY + 0x1000 * (step % maps))
    rec.write_rounds(1)


def merged_before(rec):
    """Two boots in one, with the list of them as perf-cat stores it. The second's times were moved by 500 ns."""
    event = rec.event("cpu-clock", ids=[1, 2], parts="ip tid time id", period=1)
    begin(rec)
    ids = sum((product ^ product >> 64) % 2**64 for product in (0x9e3779b97f4a7c15 * id_ for id_ in event.ids))
    listed = b"6.1.0\0merged1\0" + rec.pack("IIQQ", 2, 1, ids % 2**64, 0)
    for boot in (0, 1):
        listed += rec.words([1 + boot, boot, 500 * boot, 1 + boot]) + bytes(48) + rec.pack("IhBB", 0, -1, 1, 2)
        rec.sample(event, START + 1000 * boot, 100 + (boot << 22), id=1 + boot, ip=APP)
    rec.features[5] = rec.pack("I", len(r.padded(listed, 64))) + r.padded(listed, 64)
    rec.write_rounds()


def described_at_the_end(rec, sweeps=1):
    """As from perf record --overwrite: the real name and the kernel's map follow the samples, without a time."""
    event = rec.event("cpu-clock", ids=[71], parts="ip tid time period")
    rec.machine()
    rec.comm("perf-exec", 700)
    for step in range(2 * sweeps):
        rec.sample(event, START + step, 700, ip=KERNEL_BASE + 16, misc=r.KERNEL, period=1)
    rec.write_rounds(2)
    rec.comm("real", 700)
    rec.kernel_map("[kernel.kallsyms]_text", KERNEL_BASE, 0x1000000, KERNEL_BASE)
