"""A recording with a secret wherever bytes can hide."""

import recording as r

from .general import KERNEL_BASE, START, SWITCH_FORMAT
from .waits import SCHED_SWITCH

SECRET = b"SeCrEt"
WORD = int.from_bytes(b"SeCrEt!!", "little")
SLIDE = 0x2a600000
BASE, JIT, MODULE, BPF = 0x55aa55aa0000, 0x7faa55aa0000, 0xffffffffc0aa0000, 0xffffffffc0bb0000


def fill(size):
    return (SECRET * size)[:size]


def name(text, unit=32):
    """The text, and more secrets after its end."""
    data = text.encode() + b"\0"
    return data + fill(-len(data) % unit + unit)


def add_features(rec):
    string = rec.pack("I", 64) + name("SeCrEt")
    for number in (3, 4, 6, 8, 9):
        rec.features[number] = string
    rec.features.update({5: rec.pack("I", 64) + name("6.1.SeCrEt"), 7: rec.pack("II", 2, 2) + fill(8),
                         10: rec.pack("Q", WORD), 11: rec.pack("I", 1) + string,
                         13: (rec.pack("I", 1) + string) * 2 + rec.pack("4I", 0, 0, 1, 0),
                         14: rec.pack("IIQQ", 1, 0, WORD, WORD) + string, 16: rec.pack("II", 1, 9) + string,
                         17: rec.pack("I", 1) + string + rec.pack("II", 0, 2),
                         23: rec.pack("Q", WORD), 28: rec.pack("I", 1) + string * 2,
                         29: rec.clock(WORD, START), 77: fill(64), 128: fill(64)})


def add_maps(rec):
    rec.build_ids += [(r.USER, fill(20), "/SeCrEt/app"), (r.KERNEL, fill(20), "/SeCrEt/vmlinux"),
                      (r.USER, b"vendor's own build!!", "/opt/libvendor.so")]
    rec.kernel_map("[kernel.kallsyms]SeCrEt", KERNEL_BASE + SLIDE, 0x1000000, KERNEL_BASE + SLIDE)
    rec.kernel_map("/lib/modules/SeCrEt/SeCrEt.ko", MODULE, 0x4000)
    rec.side(r.KSYMBOL, rec.pack("QIHH", BPF, 64, 1, 0) + name("bpf_prog_SeCrEt"))
    rec.side(r.COMM, rec.pack("II", 100, 100) + name("SeCrEt"))
    rec.side(r.COMM, rec.pack("II", 100, 101) + name("vendor-io"))
    for start, offset, access, path in [(BASE, 0x3000, 5, "/SeCrEt/app"), (JIT, JIT, 7, "//anon"),
                                        (BASE + 0x10000, 0x1000, 5, "/opt/libvendor.so"),
                                        (BASE + 0x20000, 0, 3, "/SeCrEt/data"), (BASE + 0x30000, 0, 5, "[vdso]")]:
        rec.side(r.MMAP2, rec.pack("IIQQQ", 100, 100, start, 0x8000, offset) + fill(24) + rec.pack("II", access, 2)
                 + name(path), misc=r.USER | (access == 3) << 13)


def add_other_records(rec, event, start):
    rec.add(r.THREAD_MAP, rec.words([1, 100]) + name("SeCrEt", 8) + fill(8))
    rec.add(r.CPU_MAP, rec.pack("HHH", 1, 1, 8) + b"SeCr" + rec.pack("Q", 3) + fill(6))
    rec.add(r.ID_INDEX, rec.words([1, 11, 0, 0, 100]) + fill(8))
    rec.add(r.TIME_CONV, rec.words([10, 300, WORD]))
    rec.add(r.BPF_METADATA, name("SeCrEt", 256) + rec.words([1]) + name("SeCrEt") + name("SeCrEt", 128))
    for kind in (r.EVENT_TYPE, r.SCHEDSTAT_CPU, r.SCHEDSTAT_DOMAIN) + (200,) * (rec.order == "<"):
        rec.add(kind, fill(64))
    rec.update(event, 0, name("SeCrEt"))
    rec.update(event, 1, rec.pack("d", 0.5) + fill(8))
    rec.add(r.AUXTRACE_INFO, rec.pack("II", 0, 0) + fill(16))
    rec.add(r.FINISHED_INIT, fill(8))
    rec.records.append(rec.record(r.AUXTRACE, rec.pack("QQQIIII", 64, 0, WORD, 0, 100, 0, 0)) + fill(64))
    bodies = {r.LOST: rec.words([11, 7]), r.THROTTLE: rec.words([start, 11, 11]), r.LOST_SAMPLES: rec.words([7]),
              r.READ: rec.pack("IIQQ", 100, 100, 42, 11), r.AUX: rec.words([WORD, 64, 0]), r.SWITCH: b"",
              r.NAMESPACES: rec.pack("IIQQQ", 100, 100, 1, WORD, WORD), r.CGROUP: rec.words([WORD]) + name("/SeCrEt"),
              r.BPF_EVENT: rec.pack("HHI", 1, 0, 5) + fill(8), r.AUX_OUTPUT_HW_ID: fill(8),
              r.TEXT_POKE: rec.pack("QHH", KERNEL_BASE + SLIDE, 6, 6) + fill(12),
              r.FORK: rec.pack("IIIIQ", 102, 100, 102, 100, start),
              r.EXIT: rec.pack("IIIIQ", 102, 100, 102, 100, start)}
    if rec.order == "<":
        bodies[40] = fill(8)
    for offset, (kind, body) in enumerate(bodies.items()):
        rec.side(kind, body + fill(16) * (kind != r.TEXT_POKE), start + offset, 100, 100)


def secrets(rec, start=START):
    shared = "identifier ip tid time cpu period callchain "
    clock = rec.event("SeCrEt", parts=shared + "addr raw branches regs stack weight phys_addr cgroup aux", ids=[11],
                      size=144, tail=fill(16), config1=WORD, regs_mask=0xff0fff)
    others = [rec.event("SeCrEt-pmu", 9, 1, parts=shared, ids=[12], size=144, config1=WORD),
              rec.event("mem:SeCrEt", 5, 0, parts=shared, ids=[13], size=144, config1=WORD, bp_type=2)]
    usual = rec.event("sched:sched_switch", 2, 310, parts=shared + "raw", ids=[14], size=144)
    probe = rec.event("SeCrEt:SeCrEt", 2, 300, parts=shared + "raw", ids=[15], size=144)
    probe_format = SWITCH_FORMAT.format(number=300, field="SeCrEt").replace("sched_switch", "SeCrEt")
    rec.trace_formats([("sched", SCHED_SWITCH.replace("next_prio", "SeCrEt").replace("next_pid=", "SeCrEt=")),
                       ("SeCrEt", probe_format)])
    rec.tracing = rec.tracing[:-16] + rec.pack("I", 8) + b"1 t SeCr" + bytes(4) + rec.pack("Q", 9) + b"1 SeCrEt\n"
    add_features(rec)
    add_maps(rec)
    add_other_records(rec, clock, start)
    chain = [r.CONTEXT_KERNEL, BPF + 4, MODULE + 0x20, KERNEL_BASE + SLIDE + 0x1234, r.CONTEXT_USER, BASE + 0x30010,
             JIT + 0x1010, BASE + 0x10040, BASE + 0x123, BASE + 0x20008, WORD]
    switch = rec.pack("HBBi16siiq16sii", 310, 0, 0, 100, fill(16), 100, 120, WORD, fill(16), 101, 7) + fill(24)
    for number, event in enumerate([clock, *others, usual, probe]):
        rec.sample(event, start + 100 + number, 100, 100 + number % 2, ip=BASE + 0x123, period=10 + number,
                   callchain=chain, addr=WORD, raw=switch, branches=[(BASE + 8, KERNEL_BASE + SLIDE + 16)],
                   stack=fill(64), weight=3, phys_addr=WORD, cgroup=WORD, aux=fill(32))
    rec.write_rounds()


def code_without_protection(rec):
    """Maps of code that lack PROT_EXEC: the kernel's from perf record --buildid-mmap, and simpleperf's of Java."""
    event = rec.event("cpu-clock", ids=[1])
    rec.machine()
    rec.comm("app", 100)
    maps = [(r.KERNEL, KERNEL_BASE + SLIDE, 0, "[kernel.kallsyms]_text"), (r.KERNEL, MODULE, 0, "/SeCrEt/SeCrEt.ko"),
            (r.USER, JIT, 0x4000, "SeCrEt_jit_app_cache:0-99"), (r.USER, BASE, 1, "/SeCrEt/base.apk!/classes.dex")]
    for mode, start, access, path in maps:
        pid, offset = (100, 0) if mode == r.USER else (r.NONE, start * (start != MODULE))
        rec.side(r.MMAP2, rec.pack("IIQQQI", pid, pid, start, 0x8000, offset, 20) + fill(20) + rec.pack("II", access, 0)
                 + name(path), misc=mode | 1 << 14)
    for step, (mode, start, _, _) in enumerate(maps):
        rec.sample(event, START + step, 100, misc=mode, ip=start + 8, period=1)
    rec.write_rounds()
