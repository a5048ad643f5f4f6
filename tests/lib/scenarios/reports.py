"""Recordings whose look in perf report depends on more than their samples."""

import recording as r
from scenarios.general import APP, KERNEL_BASE, START, SWITCH_FORMAT, begin

ANY_BRANCH, CALL_GRAPH_LBR = 8, 1 | 1 << 11 | 1 << 14 | 1 << 15
GUEST_KERNEL, GUEST_USER = 4, 5
CONTEXT_GUEST, CONTEXT_GUEST_KERNEL = 2**64 - 2048, 2**64 - 2176


def branch_records(rec, call_graph=0, marked=-1):
    """As from perf record -b, or --call-graph lbr. Only a file of the first kind is marked as having branches."""
    event = rec.event("cycles", 0, 0, ids=[1], parts="ip tid time id period branches" + " callchain" * call_graph,
                      branch_type=CALL_GRAPH_LBR if call_graph else ANY_BRANCH)
    if marked == 1 or (marked < 0 and not call_graph):
        rec.file_features[15] = b""
    begin(rec)
    for step in range(6):
        rec.sample(event, START + step, 100, ip=APP + step, period=10, callchain=[r.CONTEXT_USER, APP + step],
                   branches=[(APP + 0x100, APP + 0x10), (APP + 0x200, APP + 0x110)])
    rec.write_rounds()


def plain_groups(rec, leader_samples=5):
    """Two groups whose members take their own samples: {cpu-clock,page-faults} and {cycles,instructions}."""
    names = {"cpu-clock": (1, 0), "page-faults": (1, 2), "cycles": (0, 0), "instructions": (0, 1)}
    for index, (name, config) in enumerate(names.items()):
        rec.event(name, *config, ids=[index + 1])
    rec.groups += [(0, 2), (2, 2)]
    begin(rec)
    for index, event in enumerate(rec.events):
        for step in range(5 if index else leader_samples):
            rec.sample(event, START + 10 * step + index, 100, 100 + index, ip=APP + step, period=10**index)
    rec.write_rounds()


def only_tracepoints(rec, raw=1):
    """Which perf report sorts by their fields."""
    event = rec.event("sched:sched_switch", 2, 300, ids=[1], parts="ip tid time id cpu period" + " raw" * raw)
    rec.trace_formats([("sched", SWITCH_FORMAT.format(number=300, field="prev_prio"))])
    begin(rec)
    for step in range(4):
        fields = rec.pack("HBBi16siiI", 300, 0, 0, 100, b"app", 100, step, 36 | 5 << 16) + b"idle\0"
        rec.sample(event, START + step, 100, ip=APP + step, period=1, raw=fields)
    rec.write_rounds()


def kernel_traces(rec, base=KERNEL_BASE):
    """Kernel addresses in each place that they can be. The samples weigh 1, 2, 4, 8 and 16."""
    event = rec.event("cycles", 0, 0, ids=[1], parts="ip tid time addr id period callchain branches weight",
                      branch_type=ANY_BRANCH)
    begin(rec, kernel=base)
    rec.side(r.MMAP, rec.pack("IIQQQ", 0, 0, base, 0x1000, base) + r.text("[guest.kernel.kallsyms]_text"),
             misc=GUEST_KERNEL)
    user, kernel = [r.CONTEXT_USER, APP + 0x10, APP + 0x20], [r.CONTEXT_KERNEL, base + 1, base + 2]
    branches = [(APP + 1, APP + 2), (base + 5, APP + 3), (base + 6, base + 7), (APP + 4, base + 8), (APP + 5, APP + 6)]
    for step, (mode, ip, chain) in enumerate([
            (r.USER, APP + 0x10, user), (r.KERNEL, base + 1, kernel + user), (r.KERNEL, base + 1, kernel),
            (GUEST_KERNEL, base + 3, [CONTEXT_GUEST, CONTEXT_GUEST_KERNEL, base + 3]), (GUEST_USER, APP, [])]):
        rec.sample(event, START + step, 100, misc=mode, ip=ip, addr=base + 9, period=2**step, callchain=chain,
                   branches=branches * (mode != GUEST_KERNEL), weight=77)
    rec.write_rounds()


def stray_kernel_addresses(rec):
    """Kernel addresses in what claims to be the user's, and in the list of BPF programs."""
    event = rec.event("cycles", 0, 0, ids=[1], parts="ip tid time addr id period callchain regs phys_addr",
                      regs_mask=0x180)
    begin(rec)
    rec.features[25] = rec.pack("II", 0, 0) + rec.words([KERNEL_BASE + 7])
    rec.sample(event, START, 100, ip=APP, period=1, callchain=[r.CONTEXT_USER, APP, KERNEL_BASE + 1, APP + 1],
               regs=[0x7000, APP], addr=KERNEL_BASE + 2, phys_addr=0x5eed5eed)
    rec.sample(event, START + 1, 100, ip=KERNEL_BASE + 3, period=1, callchain=[r.CONTEXT_USER, KERNEL_BASE + 3],
               regs=[KERNEL_BASE + 4, KERNEL_BASE + 3])
    rec.write_rounds()


def later_stat(rec, aggregation=1, version="", any_cpu=0, unused_compression=0):
    """The start of a perf stat record from perf 6.5 or later."""
    event = rec.event("cycles", 0, 0, parts="", period=0, ids=[1], read_format=r.ENABLED | r.RUNNING)
    if unused_compression:
        rec.features[27] = bytes(20)
    if version:
        rec.features[5] = rec.string(str(version))
    rec.stat_maps([r.NONE] if any_cpu else [0], 0)
    rec.records[-1] = rec.record(r.STAT_CONFIG, rec.words([4, 0, aggregation, 1, 0, 2, 1, 3, 5]))
    rec.add(r.STAT, rec.pack("QIIQQQ", event.ids[0], r.NONE if any_cpu else 0, 0, 1000, 1, 1))
    rec.add(r.STAT_ROUND, rec.words([1, 1000]))
