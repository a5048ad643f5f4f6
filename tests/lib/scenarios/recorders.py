"""Files as simpleperf, hiperf and `perf sched stats` write them. All need --file."""

import recording as r
from scenarios.general import APP, KERNEL_BASE, START, SWITCH_FORMAT

(KERNEL_SYMBOL, DSO, SYMBOL, SPLIT, SPLIT_END, EVENT_ID, CALLCHAIN, UNWINDING_RESULT, TRACING_DATA,
 DEBUG) = range(32769, 32779)
FILE, META_INFO, FILE2, INIT_MAP = 128, 129, 132, 134


def own(rec, kind, body, split=True):
    """simpleperf's own record. One that is over 64 KB comes in pieces, except from the oldest versions."""
    size = 8 + len(body)
    data = rec.pack("IHH", kind, size >> 16, size & 0xffff) + body
    if size < 65536 or not split:
        return [data]
    return [rec.record(SPLIT, data[at:at + 65527]) for at in range(0, size, 65527)] + [rec.record(SPLIT_END)]


def wrapped(rec, data, unit):
    return rec.pack("I", len(data)) + r.padded(data, unit)


def zstd_stream(rec, records):
    """simpleperf compresses all records, and has no feature to say so."""
    return list(rec.compressed(b"".join(records), 1, True))


def simpleperf(rec, tracing="own", kallsyms=3, split=1, file2=0, hidden=0, zstd=0, init_map=0, anonymous=0,
               unwinding=70000):
    """Twenty samples of two events, with each of simpleperf's own records around them.

    Rows: event, comm, dso.
    """
    rec.describe_events = False
    parts = "ip tid time id cpu period"
    clock = rec.event("cpu-clock", parts=parts, ids=[1], size=112)
    switch = rec.event("sched:sched_switch", 2, 300, parts=parts + " raw" * (tracing != "none"), ids=[2], size=112)
    if not anonymous:
        rec.features = {6: rec.string("aarch64"), 11: rec.pack("I", 1) + rec.string("/system/bin/simpleperf"),
                        META_INFO: b"clockid\0perf\0event_type_info\0cpu-clock,1,0\nsched:sched_switch,2,300\0"}
    if file2:
        rec.features[FILE2] = rec.pack("I", 8) + b"\n\x04/old\x10\x02"

    rec.kernel_map("[kernel.kallsyms]", 0, 2**64 - 1)
    for name, length in ("[first]", 0x1000), ("/vendor/lib/modules/last.ko", 2**64 - 1):
        if hidden:
            rec.kernel_map(name, 0, length)
    rec.comm("app", 100)
    rec.mmap("/no/such/app", 100, APP, 0x10000)
    maps, rec.records = rec.records, []
    if init_map:
        rec.features[INIT_MAP] = b"".join(zstd_stream(rec, maps) if zstd else maps)

    rec.trace_formats([("sched", SWITCH_FORMAT.format(number=300, field="prev_prio"))])
    blob, rec.tracing = wrapped(rec, rec.tracing, 64), b""
    rec.records += {"own": own(rec, TRACING_DATA, blob), "old": [rec.record(r.TRACING_DATA, blob)], "none": []}[tracing]
    lines = [f"{KERNEL_BASE + 0x100 * n:016x} T kernel_function_{n}\n" for n in reversed(range(kallsyms))]
    lines += [f"{KERNEL_BASE + 0x10:016x} d some_data\n", "ffffffffc0000000 t in_module\t[first]\n"]
    rec.records += own(rec, KERNEL_SYMBOL, wrapped(rec, "".join(lines).encode(), 8), split)
    rec.records += [] if init_map else maps

    rows = []
    for step in range(20):
        event, in_kernel = (clock, switch)[step % 2], step % 4 == 0
        if step == 10:
            rec.records += own(rec, EVENT_ID, rec.words([2, 0, 11, 1, 12]))
        rec.records += own(rec, CALLCHAIN, rec.pack("II", 100, 100) + rec.words([0, START, 1, APP, 0x7000]))
        rec.records.append(rec.sample_bytes(
            event, r.KERNEL if in_kernel else r.USER, ip=KERNEL_BASE + 8 if in_kernel else APP + 8, pid=100, tid=100,
            time=START + step, cpu=0, period=1, id=event.ids[0] + 10 * (step >= 10),
            raw=rec.pack("HHi16siiI", 300, 0, 100, b"app", 100, 120, 36) + bytes(4)))
        rows.append((event.name, "app", "[kernel.kallsyms]" if in_kernel else "/no/such/app"))
    rec.records += own(rec, UNWINDING_RESULT, bytes(unwinding), split)
    rec.records += own(rec, DEBUG, rec.words([START]) + r.text("x"))
    if not file2:
        rec.records += own(rec, DSO, rec.words([2, 7, 0x1000]) + r.text("/no/such/app"))
        rec.records += own(rec, SYMBOL, rec.words([0x1008, 0x20, 7]) + r.text("main"))
    if zstd:
        rec.records = zstd_stream(rec, rec.records)
    return rows


def hiperf(rec, server_pids=0, dedup=0, trailers=0, loop=0, symbols=0):
    """Six samples of two processes, whose stack tables use the same indexes.

    Rows: tid, comm, call chain.
    """
    def string(text):
        return rec.pack("I", len(text) + 1) + text.encode() + b"\0"

    event = rec.event("hw-cpu-cycles", 0, 0, parts="identifier ip tid time id cpu period callchain regs stack", ids=[5],
                      size=120, regs_mask=3, flags="sample_id_all" * trailers)
    plain_attr = rec.attr

    def attr(event):
        data = bytearray(plain_attr(event))
        data[27] |= 0x80 * server_pids
        return bytes(data)

    rec.attr = attr
    rec.features = {3: string("localhost"), 6: string("aarch64"), 7: rec.pack("II", 0, 4),
                    11: string("hiperf record -s dwarf -d 1"), 192: rec.pack("I", 0), 194: string("Wed Dec  6")}
    if symbols:
        files = [("[kernel.kallsyms]", 0, 0xffffffc011605000, "kernel_function"), ("/no/such/app", 3, 0, "main")]
        rec.features[192] = rec.pack("I", len(files)) + b"".join(
            string(path) + rec.pack("IQQ", kind, 0, 0) + string("") + rec.pack("IQI", 1, start, 0x1000) + string(name)
            for path, kind, start, name in files)
    rec.add(r.MMAP, rec.pack("IIQQQ", 0, 0, 0, 2**64 - 1, 0) + b"[kernel.kallsyms]\0", r.KERNEL)
    tables, rows = [], []
    for pid in 100, 200:
        rec.add(r.COMM, rec.pack("II", pid, pid) + b"app-%d\0" % pid, r.USER)
        rec.add(r.MMAP2, rec.pack("IIQQQ24xII", pid, pid, APP, 0x10000, 0, 5, 2) + b"/no/such/app\0", r.USER)
        chain = [r.CONTEXT_KERNEL, 0xffffffc011605050, r.CONTEXT_USER, APP + pid, APP + 2 * pid]
        indexes = [90, 7, 4000, 8, 1 << 22, 90 * loop]
        tables.append(rec.pack("III", pid, 1 << 25, len(chain)) + b"".join(
            rec.pack("IQ", index, address % 2**40 | caller << 40 | address >> 63 << 63)
            for address, index, caller in zip(chain, indexes, indexes[1:])))
        for step in range(3):
            stack = b"" if step else bytes(range(16))
            data = rec.sample_bytes(event, time=START + pid + step, pid=pid, tid=pid, cpu=3, period=1, ip=chain[1],
                                    callchain=[] if dedup and step else chain, regs=[1, 2], stack=stack)
            stack_at = len(data) - (32 if stack else 8)
            rec.add(r.SAMPLE, data[8:stack_at] + rec.words([2, 0, pid] * server_pids) + data[stack_at:]
                    + rec.words([90 | (2**40 if loop else len(chain)) << 23] * bool(dedup and step)), r.KERNEL)
            rows.append((pid, f"app-{pid}", ";".join(map(hex, chain))))
        rec.add(82, bytes(24))
        rec.add(0x7fffffff, bytes(16))
    rec.add(r.MMAP, rec.pack("IIQQQ", 0, 0, 2**64 - 1, 0x12755730, 0) + b"[kernel.kallsyms]\0", r.KERNEL)
    if dedup:
        rec.features[197] = rec.pack("I", len(tables)) + b"".join(tables)
    return rows


def sched_stats(rec):
    """No event, and one CPU's scheduler counters before and after."""
    rec.machine(cpus=1)
    rec.features[32] = rec.pack("IIII", 17, 0, 0, 0)
    for time, calls in (1000, 5), (3000, 42):
        rec.add(r.SCHEDSTAT_CPU, rec.pack("QIH2x6I3Q", time, 0, 17, 0, 0, calls, 0, 0, 0, 0, 0, 0))
    rec.describe_events = False
    rec.event("unlisted")
    data = rec.file()
    rec.file = lambda *_: data[:32] + bytes(8) + data[40:]


def strays(rec, kind=70000, isolated=0):
    """Twenty samples, each followed by a record of an impossible type, or else by mere junk."""
    event = rec.event("cpu-clock", ids=[1])
    rec.comm("app", 100)
    for step in range(20):
        rec.records.append(rec.sample_bytes(event, time=START + step, pid=100, tid=100, cpu=0, ip=APP, period=1))
        rec.records.append(b"\1\2\3\4" * 10 if isolated else rec.record(kind, bytes(32)))


def module_at_zero(rec):
    rec.event("cpu-clock", ids=[1])
    rec.kernel_map("[kernel.kallsyms]_text", KERNEL_BASE, 0x1000000, KERNEL_BASE)
    rec.kernel_map("[small]", 0, 0x2000)
