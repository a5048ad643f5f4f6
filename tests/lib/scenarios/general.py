"""Recordings that the tests of many tools use."""

import random

import recording as r

START = 1_000_000_000_000
KERNEL_BASE = 0xffffffff81000000
APP, LIBRARY = 0x400000, 0x7f0000000000
SWITCH_FORMAT = """name: sched_switch
ID: {number}
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;
\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;
\tfield:int {field};\toffset:28;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] reason;\toffset:32;\tsize:4;\tsigned:0;

print fmt: "prev_comm=%s prev_pid=%d", REC->prev_comm, REC->prev_pid
"""


def begin(rec, pid=100, comm="app", kernel=KERNEL_BASE, **machine):
    rec.machine(**machine)
    if kernel:
        rec.kernel_map("[kernel.kallsyms]_text", kernel, 0x1000000, kernel)
    rec.comm(comm, pid)
    rec.mmap(f"/no/such/{comm}", pid, APP, 0x10000)
    rec.add(r.FINISHED_INIT)


def tasks(rec, seed=1, samples=300, events="cpu-clock", parts="ip tid time id cpu period callchain", cpus=2,
          first_id=11, start=START, pid=100, comm="app", kernel=KERNEL_BASE, per_round=40, markers=1, period=1000,
          size=0, wall=0, dummy=0, **machine):
    """Processes that fork, exec, rename threads and map over their maps, on several CPUs.

    Rows: time, event, pid, tid, cpu, period, comm, dso.
    """
    rng = random.Random(seed)
    configs = {"cpu-clock": (1, 0), "task-clock": (1, 1), "page-faults": (1, 2), "cycles": (0, 0),
               "instructions": (0, 1), "dummy": (1, 9)}
    names = ["dummy"] * dummy + events.split(",")
    for index, name in enumerate(names):
        rec.event(name, *configs[name], parts=parts, period=period, size=size or 128,
                  regs_mask=0xff0fff * ("regs" in parts),
                  ids=range(first_id + index * cpus, first_id + (index + 1) * cpus))
    if size:
        rec.least_piped_attr = 0
    if wall:
        rec.features[29] = rec.clock(wall, start)
    begin(rec, pid, comm, kernel, cpus=cpus, **machine)
    threads = {pid: [pid, comm]}
    maps = {pid: {APP + 0x1000 * page: f"/no/such/{comm}" for page in range(16)}}
    time, next_pid, rows = start, pid + 1, []
    while len(rows) < samples:
        time += rng.randrange(1, 2_000_000)
        tid = rng.choice(sorted(threads))
        owner, name = threads[tid]
        where = dict(time=time, cpu=rng.randrange(cpus))
        roll = rng.random()
        if roll < 0.04:
            child = owner if roll < 0.02 else next_pid
            rec.side(r.FORK, rec.pack("IIIIQ", child, owner, next_pid, tid, time), pid=owner, tid=tid, **where)
            threads[next_pid] = [child, name]
            maps.setdefault(child, dict(maps[owner]))
            next_pid += 1
        elif roll < 0.08:
            threads[tid][1] = rng.choice(["worker-1", "worker-2", "io thread", "gc"])
            rec.comm(threads[tid][1], owner, tid, **where)
        elif roll < 0.12:
            first, pages, path = APP + 0x1000 * rng.randrange(16), rng.randrange(1, 5), f"/no/lib{rng.randrange(4)}.so"
            rec.mmap(path, owner, first, 0x1000 * pages, **where)
            maps[owner].update({first + 0x1000 * page: path for page in range(pages)})
        elif roll < 0.13 and tid != owner:
            rec.task(r.EXIT, owner, tid, owner, **where)
            del threads[tid]
        else:
            event = rng.choice(rec.events[dummy:])
            weight = rng.randrange(1, 5000) if "period" in parts else period
            user, in_kernel = APP + rng.randrange(0x10000), kernel and roll > 0.85
            ip = kernel + rng.randrange(0x1000) if in_kernel else user
            chain = [r.CONTEXT_KERNEL, ip] * bool(in_kernel) + [r.CONTEXT_USER, user]
            chain += [APP + 0x100 * rng.randrange(256) + 5 for _ in range(rng.randrange(6))]
            rec.sample(event, pid=owner, tid=tid, misc=r.KERNEL if in_kernel else r.USER, ip=ip, period=weight,
                       callchain=chain, addr=rng.getrandbits(64), weight=rng.randrange(100), raw=rng.randbytes(12),
                       branches=[(user, user + 4)] * rng.randrange(3), aux=rng.randbytes(8 * rng.randrange(3)),
                       regs=[user] * 20, stack=rng.randbytes(8 * rng.randrange(20)), data_src=rng.getrandbits(32),
                       **where)
            dso = "[kernel.kallsyms]" if in_kernel else maps[owner][user & ~0xfff]
            rows.append((time, event.name, owner, tid, where["cpu"], weight, name, dso))
    rec.write_rounds(per_round, markers)
    return rows


def shuffled(rec, seed=1, samples=120):
    """As `tasks`, with a layout, events and rounds that the seed picks."""
    rng = random.Random(seed)
    events = rng.sample(["cpu-clock", "task-clock", "page-faults", "cycles", "instructions"], rng.randrange(1, 4))
    optional = "addr stream_id cpu period callchain raw branches weight data_src transaction phys_addr aux".split()
    parts = ["ip", "tid", "time", rng.choice(["id", "identifier"])] + rng.sample(optional, rng.randrange(len(optional)))
    return tasks(rec, seed, samples, ",".join(events), " ".join(parts + ["regs", "stack"] * (rng.random() < 0.2)),
                 cpus=rng.randrange(1, 6), per_round=rng.randrange(2, 60), markers=rng.random() < 0.8,
                 size=rng.choice([96, 112, 128, 136, 144]), dummy=int(rng.random() < 0.3), host=f"host-{seed}")


def no_records(rec):
    rec.event("cpu-clock", ids=[1])
    rec.machine()


def every_type(rec):
    """One record of each type that a sampled recording can have."""
    event = rec.event("cpu-clock", ids=[11, 12], precise=2)
    rec.features.update({10: rec.pack("Q", 1024), 16: rec.pack("II", 1, 1) + rec.string("software"),
                         13: rec.pack("I", 1) + rec.string("0-1") + rec.pack("I", 1) + rec.string("0-1")
                         + rec.pack("4I", 0, 0, 1, 0), 29: rec.clock(1_700_000_000_000_000_000, START)})
    rec.build_ids.append((r.USER, bytes(range(20)), "/no/such/app"))
    rec.add(r.ID_INDEX, rec.words([2, 11, 0, 0, 100, 12, 1, 1, 100]))
    rec.add(r.TIME_CONV, rec.words([10, 300, 7]))
    rec.add(r.THREAD_MAP, rec.words([1, 100]) + r.text("app", 16))
    rec.add(r.CPU_MAP, rec.pack("HHH4xQ6x", 1, 1, 8, 3))
    rec.update(event, 1, rec.pack("d", 0.5))
    rec.update(event, 0, r.text("msec"))
    begin(rec)
    bodies = {
        r.LOST: rec.words([11, 7]), r.THROTTLE: rec.words([START, 11, 11]), r.UNTHROTTLE: rec.words([START, 11, 11]),
        r.READ: rec.pack("IIQQ", 100, 100, 42, 11), r.AUX: rec.words([0, 64, 0]), r.LOST_SAMPLES: rec.words([7]),
        r.ITRACE_START: rec.pack("II", 100, 100), r.SWITCH: b"", r.SWITCH_CPU_WIDE: rec.pack("II", 5, 6),
        r.NAMESPACES: rec.pack("IIQQQ", 100, 100, 1, 3, 4), r.CGROUP: rec.words([9]) + r.text("/job"),
        r.KSYMBOL: rec.pack("QIHH", 0xffffffffc0000000, 64, 1, 0) + r.text("bpf_prog_x"),
        r.BPF_EVENT: rec.pack("HHI", 1, 0, 5) + bytes(range(8)), r.AUX_OUTPUT_HW_ID: rec.words([3]),
        r.TEXT_POKE: rec.pack("QHH", KERNEL_BASE, 2, 2) + b"\x66\x90\xeb\x01",
    }
    for offset, (kind, body) in enumerate(bodies.items()):
        rec.side(kind, body, START + offset, 100, 100)
    rec.task(r.FORK, 101, 101, 100, START + 50)
    rec.sample(event, START + 60, 101, ip=APP + 1, period=5)
    rec.task(r.EXIT, 101, 101, 100, START + 70)
    rec.write_rounds()


def unnamed(rec):
    """Events of which there is only the attr. Rows: the name that perf gives each."""
    rec.describe_events = False
    plain, user = "sample_id_all exclude_guest", "sample_id_all exclude_kernel exclude_hv"
    for index, (name, kind, config, more) in enumerate([
            ("cycles", 0, 0, {}), ("instructions:u", 0, 1, dict(flags=user)),
            ("branch-misses:ppH", 0, 5, dict(precise=2)), ("page-faults:HG", 1, 2, dict(flags="sample_id_all")),
            ("task-clock:kG", 1, 1, dict(flags="sample_id_all exclude_user exclude_hv exclude_host")),
            ("L1-dcache-load-misses", 3, 0x10000, {}), ("LLC-stores:u", 3, 0x102, dict(flags=user)),
            ("raw 0x1a8", 4, 0x1a8, {}), ("mem:0x1000:rw", 5, 0, dict(config1=0x1000, bp_type=3)),
            ("sched:sched_switch", 2, 300, {}), ("msr/config=0x4/", 9, 4, {}),
            ("cpu_core/cycles/", 0, 8 << 32, {})]):
        rec.event(name, kind, config, ids=[index + 1], **{"flags": plain, **more})
    rec.features[16] = rec.pack("II", 2, 9) + rec.string("msr") + rec.pack("I", 8) + rec.string("cpu_core")
    rec.trace_formats([("sched", SWITCH_FORMAT.format(number=300, field="prev_prio"))])
    for index, event in enumerate(rec.events):
        rec.sample(event, START + index, 100, period=1)
    rec.write_rounds()
    return [(event.name,) for event in rec.events]


def named(rec, names="cpu/event=0x3c/", comm="app", symbol_file=""):
    """A sample for each of some names, separated by '|'."""
    for index, name in enumerate(names.split("|")):
        rec.event(name.encode("utf-8", "surrogateescape"), 4, index, ids=[index + 1])
    rec.machine()
    rec.comm(comm.encode("utf-8", "surrogateescape"), 100)
    rec.mmap(symbol_file or "/no/such/app", 100, APP, 0x10000, APP)
    for index, event in enumerate(rec.events):
        rec.sample(event, START + index, 100, ip=APP + 8, period=index + 1)
    rec.write_rounds()


def hybrid(rec):
    """Cycles and instructions on two kinds of core, read in groups. Each sample has an IPC of 2."""
    for core, pmu in enumerate((4, 10)):
        for counter in (0, 1):
            rec.event(f"counter{core}{counter}", 0, pmu << 32 | counter, ids=[1 + 2 * core + counter],
                      parts="ip tid time id period read", read_format=r.READ_ID | r.GROUP)
        rec.groups.append((2 * core, 2))
    begin(rec)
    for step in range(1, 7):
        core, done = step % 2, (step + 1) // 2
        rec.sample(rec.events[2 * core], START + step, 100, ip=APP,
                   read=(0, 0, [(100 * done, 1 + 2 * core), (200 * done, 2 + 2 * core)]))
    rec.write_rounds()


def group(rec, samples=200, share=1, inherit=0, ids=2):
    """Leader sampling of {cycles,instructions}, running 1/share of the time.

    Rows: time, tid, cpu, cycles, instructions.
    """
    rng = random.Random(5)
    for index, name in enumerate(("cycles", "instructions")):
        rec.event(name, 0, index, ids=range(1 + index * ids, 1 + (index + 1) * ids),
                  flags="sample_id_all exclude_guest" + " inherit" * inherit,
                  parts="ip tid time id cpu period read", read_format=r.ENABLED | r.RUNNING | r.READ_ID | r.GROUP)
    rec.groups.append((0, 2))
    begin(rec)
    totals, rows = {}, []
    for step in range(samples):
        slot, tid = rng.randrange(ids), 100 + rng.randrange(3)
        cycles, instructions = rng.randrange(1000, 2000), rng.randrange(500, 4000)
        total = totals.setdefault((slot, tid * inherit), [0, 0, 0])
        total[:] = total[0] + cycles, total[1] + instructions, total[2] + 1000
        time = START + 1_000_000 * step
        rec.sample(rec.events[0], time, 100, tid, slot % 2, id=1 + slot, ip=APP + step, period=7,
                   read=(total[2] * share, total[2], [(total[0], 1 + slot), (total[1], 1 + ids + slot)]))
        rows.append((time, tid, slot % 2, cycles, instructions))
    rec.write_rounds(20)
    return rows


def thread_reads(rec):
    """As from perf record -s: thread 101 has 3000 in periods and 3456 in its READ, thread 100 has 2000."""
    event = rec.event("page-faults", 1, 2, ids=[1], flags="sample_id_all inherit inherit_stat",
                      read_format=r.ENABLED | r.RUNNING | r.READ_ID)
    begin(rec)
    for step, tid in enumerate((100, 101, 101, 100, 101)):
        rec.sample(event, START + step, 100, tid, ip=APP, period=1000)
    rec.side(r.READ, rec.pack("II", 100, 101) + rec.readings(event, (90, 90, [(3456, 1)])), START + 9, 100, 101)
    rec.write_rounds()


def at_times(rec, times="0", per_round=2, lost=0):
    """Samples of weight 1, at these milliseconds, in this order."""
    event = rec.event("page-faults", 1, 2, ids=[1], parts="ip tid time", period=1)
    begin(rec)
    for index, offset in enumerate(str(times).split(",")):
        rec.records.append(rec.sample_bytes(event, time=START + int(offset) * 1_000_000, pid=100, tid=100, ip=APP))
        if index % per_round == per_round - 1:
            rec.add(r.FINISHED_ROUND)
    if lost:
        rec.side(r.LOST, rec.words([1, lost]))


def periodic(rec, samples=20000):
    """Ten addresses in turn, with a period that only the attr has."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time", period=50)
    begin(rec)
    for step in range(samples):
        rec.sample(event, START + step, 100, ip=APP + step % 10)
    rec.write_rounds(1000)


def stat(rec, rounds=6, interval=100, cpus=2, unclosed=0, repeat=0, names="cycles,instructions", cache_level=0):
    """As from perf stat record. In round N, event E on CPU C gains 1000 N (E + 1) + C.

    With `repeat` it ends as perf's does, with the last counts once more.
    """
    for index, name in enumerate(names.split(",")):
        rec.event(name, 0, ("cycles", "instructions", "cache-references").index(name), parts="", period=0,
                  flags="exclude_guest", ids=[10 * index + 1], read_format=r.ENABLED | r.RUNNING)
    rec.describe_events = False
    for event in rec.events:
        rec.update(event, 2, r.text(event.name))
    cpu_list = list(range(cpus)) or [r.NONE]
    rec.stat_maps(cpu_list, interval, terms=[(3, 0)] * cache_level)
    for number in range(1, rounds + 1):
        elapsed = number * (interval or 100) * 1_000_000
        for index, event in enumerate(rec.events):
            for cpu in cpu_list:
                total = sum(1000 * n * (index + 1) + cpu % r.NONE for n in range(1, number + 1))
                rec.add(r.STAT, rec.pack("QIIQQQ", event.ids[0], cpu, 0, total, elapsed, elapsed))
        if number < rounds or not unclosed:
            rec.add(r.STAT_ROUND, rec.words([0 if interval else 1, elapsed + 150_000 * number]))
    rec.records += rec.records[-1 - len(rec.events) * len(cpu_list):-1] * repeat


def deferred(rec):
    """Kernel samples whose user frames come in a later record. Rows: time, tid, the whole chain."""
    event = rec.event("cpu-clock", ids=[1, 2], parts="ip tid time id cpu period callchain",
                      flags="sample_id_all defer_callchain defer_output")
    begin(rec)
    rows = []
    for number in range(30):
        tid, cookie, time = 100 + number % 3, 0x9000 + number, START + 1000 * number
        user = [APP + number, APP + 0x100, APP + 0x200] * (number != 7)
        for extra in range(1 + number % 2):
            kernel = [r.CONTEXT_KERNEL, KERNEL_BASE + extra]
            rec.sample(event, time + extra, 100, tid, number % 2, misc=r.KERNEL, ip=kernel[1], period=1,
                       callchain=kernel + [r.CONTEXT_DEFERRED, cookie])
            rows.append((time + extra, tid, ";".join(map(hex, kernel + [r.CONTEXT_USER] * bool(user) + user))))
        if user:
            delay = 20_500 if number == 4 else 500
            rec.side(r.CALLCHAIN_DEFERRED, rec.words([cookie, len(user)] + user), time + delay, 100, tid, 0)
    rec.write_rounds(6)
    return rows


def tracepoint(rec, number=300, field="prev_prio", host="test-host", with_format=1, text=SWITCH_FORMAT):
    """Ten sched_switch samples, with prev_pid 100 + N and a priority of -N, beside one of cpu-clock."""
    trace = rec.event("sched:sched_switch", 2, number, parts="identifier ip tid time cpu period raw", ids=[1])
    clock = rec.event("cpu-clock", parts="identifier ip tid time period", ids=[2])
    if with_format:
        rec.trace_formats([("sched", text.format(number=number, field=field))])
    begin(rec, host=host)
    for step in range(10):
        raw = rec.pack("HBBi16siiI", number, 0, 0, 100 + step, b"task", 100 + step, -step, 36 | 5 << 16) + b"idle\0"
        rec.sample(trace, START + step, 100 + step, ip=APP, period=1, raw=raw)
    rec.sample(clock, START + 20, 100, ip=APP, period=1)
    rec.write_rounds()


def future(rec):
    """What only a perf after 6.12 writes, around five samples."""
    first = rec.event("cycles", 0, 0, ids=[1], size=176, tail=rec.words([0, 7]), branch_type=8 | 1 << 19,
                      parts="ip tid time id period branches weight", flags="sample_id_all unknown")
    rec.event("instructions", 0, 1, ids=[2], size=176, parts="ip tid time id period")
    rec.features.update({33: rec.pack("II", 62, 0), 40: b"unknown to everyone"})
    begin(rec)
    rec.add(r.BPF_METADATA, r.text("program", 512) + rec.words([0]))
    rec.add(r.SCHEDSTAT_CPU, rec.pack("QIH2x", 5, 0, 17))
    rec.add(200, b"private!")
    rec.side(r.KSYMBOL, rec.pack("QIHH", 0xffffffffc0000000, 64, 1, 0) + r.text("bpf_x"), START, slack=b"\xee" * 16)
    for step in range(5):
        rec.sample(first, START + 1 + step, 100, ip=APP, period=1, branches=[(APP, APP + 4)] * 2, weight=40 + step)
    rec.write_rounds()


def hardware_trace(rec, payload=200_000):
    event = rec.event("cpu-clock", ids=[1])
    rec.add(r.AUXTRACE_INFO, rec.pack("II", 0, 0))
    begin(rec)
    rec.records.append(rec.sample_bytes(event, time=START, pid=100, tid=100, cpu=0, ip=APP, period=1))
    rec.records.append(rec.record(r.AUXTRACE, rec.pack("QQQ4I", payload, 0, 0, 0, 100, 0, 0))
                       + random.Random(1).randbytes(payload))
    rec.records.append(rec.sample_bytes(event, time=START + 1, pid=100, tid=100, cpu=0, ip=APP, period=1))


def late_event(rec):
    """A second event that is described after the first one's samples."""
    first = rec.event("cpu-clock", ids=[1])
    late = r.Event("late-one", config=2, ids=[2])
    begin(rec)
    rec.sample(first, START, 100, ip=APP, period=1)
    rec.write_rounds()
    rec.records.append(rec.attr_record(late))
    rec.update(late, 2, r.text(late.name))
    rec.sample(late, START + 1, 100, ip=APP, period=2)
    rec.write_rounds()


def kernel_code(rec, base=KERNEL_BASE, module=0xffffffffc0000000, other="ext4", build_id="", **machine):
    """Samples in the kernel, two modules, a BPF program and generated code. Rows: dso."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time id period callchain")
    rec.machine(**machine)
    if build_id:
        rec.build_ids.append((r.USER, build_id.encode(), "/no/such/app"))
    rec.kernel_map("[kernel.kallsyms]_text", base, 0x1000000, base)
    rec.kernel_map("[xfs]", module, 0x1000)
    rec.kernel_map(f"[{other}]", module + 0x2000, 0x1000)
    rec.comm("app", 100)
    rec.mmap("//anon", 100, APP, 0x1000, APP)
    rec.add(r.FINISHED_INIT)
    rec.side(r.KSYMBOL, rec.pack("QIHH", module + 0x4000, 64, 1, 0) + r.text(f"bpf_{other}"), START)
    places = {base + 0x110: "[kernel.kallsyms]", module + 8: "[xfs]", module + 0x2008: f"[{other}]",
              module + 0x4008: f"bpf_{other}", APP + 8: "/tmp/perf-100.map"}
    for step, ip in enumerate(places):
        mode, context = (r.USER, r.CONTEXT_USER) if ip == APP + 8 else (r.KERNEL, r.CONTEXT_KERNEL)
        rec.sample(event, START + 1 + step, 100, misc=mode, ip=ip, period=1, callchain=[context, ip])
    rec.write_rounds()
    return [(dso,) for dso in places.values()]


def flawed(rec, flaw="order"):
    """What perf misreads, though every record is whole."""
    first, second = rec.event("cpu-clock", ids=[1]), rec.event("page-faults", 1, 2, ids=[2])
    if flaw == "stale-names":
        rec.events.insert(0, r.Event("removed", config=5, ids=[9]))
        rec.features[12] = rec.all_features(0)[12]
        del rec.events[0]
    elif flaw == "stale-groups":
        rec.groups.append((1, 3))
    elif flaw == "shared-id":
        second.ids.append(1)
    elif flaw == "no-ids":
        first.parts.remove("id")
    begin(rec)
    for step, time in enumerate([10, 20, 30, 5 if flaw == "order" else 40]):
        fields = dict(time=START + time, pid=100, tid=100, cpu=0, ip=APP, period=1)
        if flaw == "unknown-id" and step == 2:
            fields["id"] = 77
        rec.records.append(rec.sample_bytes(rec.events[step % 2], **fields))
        rec.add(r.FINISHED_ROUND)
    if flaw == "odd-sizes":
        rec.records.insert(-2, rec.record(r.CPU_MAP, rec.pack("HHH", 0, 1, 0)))
        rec.records[-2] = rec.record(r.SAMPLE, rec.records[-2][8:] + b"\0\0\0", r.USER)


def contradiction(rec, what="stolen-id"):
    """Events that disagree with each other or with their records, as the fuzzers made them."""
    first = rec.event("cpu-clock", ids=[1], parts="ip tid time id")
    if what == "no-fields":
        rec.event("bare", config=2, ids=[2], parts="")
    begin(rec)
    rec.sample(first, START, 100, ip=APP)
    rec.write_rounds()
    if what == "stolen-id":
        rec.records.append(rec.attr_record(r.Event("thief", config=2, ids=[1], parts="ip tid time id callchain")))
    elif what == "moved-id":
        rec.records.append(rec.attr_record(r.Event("late", config=2, ids=[2], parts="id")))
    elif what == "no-fields":
        rec.add(r.SAMPLE)
    rec.sample(first, START + 1, 100, ip=APP)
    rec.write_rounds()


def oversized(rec, what="events"):
    """Small input that claims much, or input just past a limit."""
    if what == "events":
        rec.describe_events = False
        for index in range(16385):
            rec.event("e", ids=[index + 1], size=64)
    elif what == "ids":
        rec.describe_events = False
        rec.event("e", ids=range(1, 2**20 + 2))
    else:
        rec.event("e", ids=[1], parts="ip tid time callchain")
        rec.add(r.FINISHED_INIT)
        rec.records.append({
            "tracing": rec.record(r.TRACING_DATA, rec.pack("I", 2**32 - 8)),
            "payload": rec.record(r.AUXTRACE, rec.pack("QQQ4I", 2**60, 0, 0, 0, 0, 0, 0)),
            "chain": rec.record(r.SAMPLE, rec.words([1, 1, 1, 2**61 + 1, 0])),
            "threads": rec.record(r.THREAD_MAP, rec.words([2**60])),
            "list": rec.record(r.FEATURE, rec.pack("QI", 11, 2**32 - 1)),
            "window": rec.record(r.COMPRESSED, b"\x28\xb5\x2f\xfd\x00\xa8" + bytes(3)),
        }[what])


def crowd(rec, processes=0, threads=0, cpus=2, events=1, maps=0, markers=1):
    """Many of one thing, with a sample each."""
    for index in range(events):
        rec.event(f"event{index}", 4, index, ids=range(1 + index * cpus, 1 + (index + 1) * cpus),
                  parts="ip tid time id cpu period callchain")
    begin(rec, cpus=cpus)
    time = START

    def sample(pid, tid, number, ip=APP):
        rec.sample(rec.events[number % events], time + 2, pid, tid, number % cpus, ip=ip, period=1,
                   callchain=[r.CONTEXT_USER, ip])

    for number in range(maps):
        time += 10
        start = LIBRARY - 0x1000 * number
        rec.mmap(f"/no/lib{number % 100}.so", 100, start, 0x1000, time=time)
        sample(100, 100, number, start)
    for number in range(processes + threads):
        time += 10
        tid = 1000 + number
        pid = tid if number < processes else 100
        rec.task(r.FORK, pid, tid, 100, time)
        rec.comm(f"job{number % 50}", pid, tid, time=time + 1)
        sample(pid, tid, number)
        if pid == tid:
            rec.mmap("/no/such/child", pid, APP, 0x1000, time=time + 3)
            rec.task(r.EXIT, pid, tid, 100, time + 4)
    for number in range(events * cpus):
        time += 10
        rec.sample(rec.events[number // cpus], time, 100, cpu=number % cpus, ip=APP, period=1)
    rec.write_rounds(5000, markers)


def stack_copy(rec, binary="", arch="x86_64", registers="", stack="", length=0x100000):
    """One sample with a stack copy, in a binary mapped from its first byte at APP.

    `registers` is like pc:0x400100,sp:0x7000 and `stack` a list of words.
    """
    names = {"x86_64": dict(fp=6, sp=7, pc=8), "aarch64": dict(fp=29, lr=30, sp=31, pc=32)}.get(arch, {})
    mask = 0xff0fff if arch == "x86_64" else 2**33 - 1
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time period callchain regs stack", regs_mask=mask)
    rec.machine(arch=arch)
    rec.comm("app", 100)
    rec.mmap(binary, 100, APP, length)
    rec.side(r.MMAP, rec.pack("IIQQQ", 100, 100, 0x7000, 0x1000, 0) + r.text("[stack]"), pid=100, tid=100,
             misc=r.USER | 1 << 13)  # of data
    values = [0] * bin(mask).count("1")
    for setting in filter(None, registers.split(",")):
        name, value = setting.split(":")
        values[names[name]] = int(value, 0)
    words = [int(word, 0) for word in filter(None, str(stack).split(","))]
    rec.sample(event, START, 100, ip=values[names.get("pc", 0)], period=1, regs=values, stack=rec.words(words))
    rec.write_rounds()


def live(rec, host="", release="", now=0, clockid=-1, time_conv=0):
    """One sample at `now`, from a machine of this name."""
    event = rec.event("cpu-clock", ids=[1], clockid=max(clockid, 0),
                      flags="sample_id_all" + " use_clockid" * (clockid >= 0))
    if time_conv:
        rec.add(r.TIME_CONV, rec.words([0, 1, 0]))
    begin(rec, host=host, release=release)
    rec.sample(event, now, 100, ip=APP, period=1)
    rec.write_rounds()
