"""Recordings whose times need care: clock steps, off-CPU samples, and call chains that come late."""

import recording as r

from .general import APP, KERNEL_BASE, START, begin

SECOND = 10**9
NOON = 1_700_049_600 * SECOND  # 2023-11-15T12:00:00Z
TOTALS_TIME = 2**64 - 2**32


def clock_step(rec, step=3600):
    """A sample a second for six seconds, from noon. After the third, the wall clock is set."""
    event = rec.event("cpu-clock", ids=[1, 2])
    begin(rec)
    rec.features[29] = rec.clock(NOON, START)
    for second in range(6):
        if second == 3:
            moment = 5 * SECOND // 2
            rec.add(r.FEATURE, rec.pack("Q", 29) + rec.clock(NOON + moment + step * SECOND, START + moment))
        rec.sample(event, START + second * SECOND, 100, ip=APP, period=1)
        rec.write_rounds()


def off_cpu(rec, packed=1, tid_first=0, cut=0, host="test-host", boot=0):
    """Ten cpu-clock samples of thread 100, and waits of thread 101. Rows: pid, tid, period, chain."""
    clock = rec.event("cpu-clock", parts="identifier ip tid time cpu period", ids=[1])
    waits = rec.event("offcpu-time", config=10, ids=[2], period=1,
                      parts="identifier ip tid time cpu period " + ("raw" if packed else "callchain"))
    begin(rec, host=host)
    rec.features[29] = rec.clock(NOON, START + boot * SECOND)
    rec.comm("sleeper", 100, 101)
    rec.comm("other", 200)
    rows = []

    def wait(time, length, chain, ids=(100, 101)):
        rows.append((100, 101, length, ";".join(map(hex, chain))))
        if not packed:
            return rec.sample_bytes(waits, time=time, pid=100, tid=101, cpu=0, ip=chain[1], period=length,
                                    callchain=chain)
        raw = rec.pack("II", *ids) + rec.words([length, len(chain) + 9 * cut] + chain + [0])
        return rec.sample_bytes(waits, r.KERNEL, time=time, pid=200, tid=200, cpu=0, ip=KERNEL_BASE, period=1, raw=raw)

    for second in range(10):
        rec.sample(clock, START + second * SECOND, 100, ip=APP, period=1000)
    if packed:
        time = START + 7 * SECOND + 1
        rec.place(wait(time, 2 * SECOND, [r.CONTEXT_USER, APP + 1, APP + 2], (101, 100) if tid_first else (100, 101)),
                  time, 0)
    rec.write_rounds(4)
    rec.records += [wait(TOTALS_TIME + number, 5000 + number, [r.CONTEXT_USER, APP + 3]) for number in range(2)]
    return rows


def late_chain(rec, comes=1, runs_on=0):
    """Thread 101 is sampled in the kernel. Its user frames come after 50 samples of thread 100, or never."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time id cpu period callchain",
                      flags="sample_id_all defer_callchain defer_output")
    begin(rec)
    rec.comm("sleeper", 100, 101)

    def sample(time, tid, cookie):
        rec.sample(event, time, 100, tid, misc=r.KERNEL, ip=KERNEL_BASE, period=1,
                   callchain=[r.CONTEXT_KERNEL, KERNEL_BASE, r.CONTEXT_DEFERRED, cookie])

    def chain(time, tid, cookie):
        rec.side(r.CALLCHAIN_DEFERRED, rec.words([cookie, 1, APP]), time, 100, tid, 0)

    sample(START, 101, 1000)
    for second in range(1, 51):
        tid = 101 if runs_on and second == 5 else 100
        sample(START + second * SECOND, tid, second)
        chain(START + second * SECOND + 1, tid, second)
    if comes:
        chain(START + 60 * SECOND, 101, 1000)
    rec.write_rounds(2)
