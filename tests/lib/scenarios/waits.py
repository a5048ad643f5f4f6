"""Threads that leave a CPU and return."""

import random

import recording as r

from .general import APP, START, begin

MS = 1_000_000
EXEC, OUT, PREEMPTED = 1 << 13, 1 << 13, 1 << 14
SYSCALL_HOOKS = [("enter", "sys_enter", 21), ("leave", "sys_exit", 22)]
COMMON = """name: {name}
ID: {number}
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

"""
SCHED_SWITCH = COMMON.format(name="sched_switch", number=310) + """\
\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;
\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;
\tfield:int prev_prio;\toffset:28;\tsize:4;\tsigned:1;
\tfield:long prev_state;\toffset:32;\tsize:8;\tsigned:1;
\tfield:char next_comm[16];\toffset:40;\tsize:16;\tsigned:0;
\tfield:pid_t next_pid;\toffset:56;\tsize:4;\tsigned:1;
\tfield:int next_prio;\toffset:60;\tsize:4;\tsigned:1;

print fmt: "prev_pid=%d next_pid=%d", REC->prev_pid, REC->next_pid
"""


def thread_map(rec, *tids):
    rec.add(r.THREAD_MAP, rec.pack("Q", len(tids)) + b"".join(rec.pack("q", tid) + bytes(16) for tid in tids))


def scheduler(rec, seed=1, switches=600, threads=9, cpus=2, traced=-1, recorded_cpus=0, frames=1, per_round=50,
              twice=0, period=1):
    """sched_switch on every CPU. In the end each thread has returned and died. Rows: tid, state, wait."""
    rng = random.Random(seed)
    event = rec.event("sched:sched_switch", 2, 310, parts="ip tid time id cpu period raw" + " callchain" * bool(frames),
                      period=period, ids=range(11, 11 + cpus))
    events = [event]
    if twice:
        events.insert(0, rec.event("bare", 2, 310, parts="ip tid time id cpu period raw", period=1, ids=[51]))
    rec.trace_formats([("sched", SCHED_SWITCH)])
    thread_map(rec, traced)
    listed = recorded_cpus or cpus
    rec.add(r.CPU_MAP, r.padded(rec.pack(f"{2 + listed}H", 0, listed, *range(listed))))
    begin(rec, cpus=cpus)
    for tid in range(101, 100 + threads):
        rec.comm(f"t{tid}", 100, tid)
    running, waiting, rows, time = [0] * cpus, dict.fromkeys(range(100, 100 + threads)), [], START
    while waiting or any(running):
        time += rng.randrange(1, 3000) * 1000
        switches -= 1
        cpu = rng.randrange(cpus)
        left, returned = running[cpu], rng.choice([0, *waiting])
        if not left and not returned:
            continue
        state = rng.choice([0, 256, 1, 2, 128]) if switches > 0 else 16
        since = waiting.pop(returned, None)
        if since:
            rows.append((returned, since[1], time - since[0]))
        if left and switches > 0:
            waiting[left] = (time, "blocked" if state & 0xff else "preempted")
        raw = rec.pack("HBBi16siiq16sii", 310, 0, 0, left, b"t", left, 120, state if left else 0, b"t", returned, 120)
        chain = [r.CONTEXT_USER] + [APP + 64 * frame + state for frame in range(frames)]
        for event in events:
            rec.place(rec.sample_bytes(event, time=time, pid=100 * bool(left), tid=left, cpu=cpu, period=1, ip=APP,
                                       callchain=chain, raw=raw), time, cpu)
        running[cpu] = returned
    rec.write_rounds(per_round)
    return rows


def switching(rec, story="out:1 in:5", parts="ip tid time id cpu period callchain", per_round=50, others=0,
              clock=0, stray_id=0, calls=0, run=0, options="", comm="app", tracker=0, call_period=1):
    """Process 100 by its SWITCH records. A step is WHAT:MILLISECONDS[:CPU[:TID]], and `tick` only tells the time.

    With `calls`, the steps `enter` and `leave` are those of a system call. Each `run` is a capture of its own.
    `options` are perf record's. With `tracker`, a dummy event has the SWITCH records.
    """
    if tracker:
        rec.event("dummy", 1, 9, parts=parts, ids=[9, 10], flags="sample_id_all context_switch")
    event = rec.event("context-switches", 1, 3, parts=parts, period=1, ids=[11 + 100 * run, 12 + 100 * run],
                      flags="sample_id_all" + " context_switch" * (not tracker))
    if clock:
        rec.event("cpu-clock", parts=parts, ids=[13 + 100 * run, 14 + 100 * run])
    if calls:
        hooks = {what: rec.event(f"raw_syscalls:{name}", 2, number, parts=parts, period=call_period,
                                 ids=[number + 100 * run])
                 for what, name, number in SYSCALL_HOOKS}
        rec.trace_formats([("raw_syscalls", COMMON.format(name=name, number=number) + 'print fmt: ""\n')
                           for _, name, number in SYSCALL_HOOKS])
    thread_map(rec, *range(100, 101 + others))
    rec.add(r.ID_INDEX, rec.words([2, event.ids[0], 0, 0, 100, event.ids[1], 1, 1, 100]))
    begin(rec, comm=comm)
    words = ["perf", "record", *options.split()]
    rec.features[11] = rec.pack("I", len(words)) + b"".join(map(rec.string, words))
    for step in story.split():
        what, *numbers = step.split(":")
        ms, cpu, tid = *map(int, numbers), *(0, 100)[len(numbers) - 1:]
        where = dict(time=START + ms * MS, cpu=cpu)
        if what in ("out", "preempt"):
            rec.sample(event, where["time"] - 5, 100, tid, cpu, ip=APP + ms, period=1,
                       callchain=[r.CONTEXT_USER, APP + ms])
        if what in ("out", "preempt", "bare", "in"):
            misc = OUT * (what != "in") | PREEMPTED * (what == "preempt")
            rec.side(r.SWITCH, b"", pid=100, tid=tid, misc=misc, **where)
        elif what in ("enter", "leave"):
            rec.sample(hooks[what], where["time"], 100, tid, cpu, ip=APP + ms, period=1, misc=r.KERNEL)
        elif what == "lost":
            rec.side(r.LOST, rec.words([event.id_on(cpu), 2]), pid=100, tid=tid, **where)
        elif what == "exit":
            rec.task(r.EXIT, 100, tid, 1, where["time"], cpu=cpu)
        elif what == "exec":
            rec.comm("new", 100, misc=EXEC, **where)
        elif what == "tick":
            rec.comm("other", 200, **where)
    if stray_id:
        rec.sample(event, START, 100, ip=APP, period=1, id=stray_id)
        rec.add(r.EVENT_UPDATE, rec.words([0, stray_id + 1]) + r.padded(b"unit\0"))
    rec.write_rounds(per_round)
    if "untold" in story:
        rec.side(r.LOST_SAMPLES, rec.words([2]))


def clocked(rec, events="cpu-clock cs", pid=100, start=0, first_id=1):
    """A thread runs for 60 ms, the last 20 in the kernel, and waits for 40. Events are NAME[:MODIFIERS].

    A clock ticks each millisecond. `u` and `k` are as in perf, `n` is for no call chains, and `h` stops after 10 ms.
    """
    start = START + start * MS
    kinds = {"cpu-clock": 0, "task-clock": 1, "cs": 3}
    for index, name in enumerate(events.split()):
        kind, _, modifiers = name.partition(":")
        flags = " context_switch" * (not index) + " exclude_kernel" * ("u" in modifiers)
        flags += " exclude_user" * ("k" in modifiers)
        rec.event(name, 1, kinds[kind], ids=[start // MS + pid + first_id + index], flags="sample_id_all" + flags,
                  parts="ip tid time id cpu period" + " callchain" * ("n" not in modifiers))
    begin(rec, pid)
    for index, event in enumerate(rec.events):
        kind, _, modifiers = event.name.partition(":")
        stack = dict(ip=APP, callchain=[r.CONTEXT_USER, APP, APP + 64])
        if kind == "cs":
            rec.sample(event, start + 60 * MS - 9 + index, pid, misc=r.KERNEL, period=1, **stack)
            continue
        for tick in range(10 if "h" in modifiers else 60):
            if ("u" if tick >= 40 else "k") not in modifiers:
                rec.sample(event, start + tick * MS + 1000 * (1 + index), pid, period=MS,
                           misc=r.KERNEL if tick >= 40 else r.USER, **stack)
    rec.side(r.SWITCH, b"", start + 60 * MS, pid, pid, misc=OUT)
    rec.side(r.SWITCH, b"", start + 100 * MS, pid, pid)
    rec.write_rounds()
