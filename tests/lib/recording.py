"""Builds perf recordings from code. It shares nothing with the tools, so it can judge them."""

import struct

(MMAP, LOST, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, READ, SAMPLE, MMAP2, AUX, ITRACE_START,
 LOST_SAMPLES, SWITCH, SWITCH_CPU_WIDE, NAMESPACES, KSYMBOL, BPF_EVENT, CGROUP, TEXT_POKE,
 AUX_OUTPUT_HW_ID, CALLCHAIN_DEFERRED) = range(1, 23)
(ATTR, EVENT_TYPE, TRACING_DATA, BUILD_ID, FINISHED_ROUND, ID_INDEX, AUXTRACE_INFO, AUXTRACE,
 AUXTRACE_ERROR, THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND, EVENT_UPDATE, TIME_CONV,
 FEATURE, COMPRESSED, FINISHED_INIT, COMPRESSED2, BPF_METADATA, SCHEDSTAT_CPU,
 SCHEDSTAT_DOMAIN) = range(64, 87)

# Sample parts in wire order, with their bits.
PARTS = dict(identifier=16, ip=0, tid=1, time=2, addr=3, id=6, stream_id=9, cpu=7, period=8, read=4,
             callchain=5, raw=10, branches=11, regs=12, stack=13, weight=14, data_src=15,
             transaction=17, phys_addr=19, cgroup=21, aux=20)
TRAILER = ("tid", "time", "id", "stream_id", "cpu", "identifier")
FLAGS = dict(inherit=1, exclude_user=4, exclude_kernel=5, exclude_hv=6, freq=10, inherit_stat=11,
             sample_id_all=18, exclude_host=19, exclude_guest=20, use_clockid=25, context_switch=26,
             defer_callchain=38,
             defer_output=39, unknown=45)
ENABLED, RUNNING, READ_ID, GROUP = 1, 2, 4, 8
KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = (2**64 - n for n in (128, 512, 640))
NONE = 2**32 - 1


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def text(name, unit=8):
    return padded((name if isinstance(name, bytes) else name.encode()) + b"\0", unit)


class Event:
    def __init__(self, name, kind=1, config=0, parts="ip tid time id cpu period", ids=(), period=1000,
                 flags="sample_id_all exclude_guest", read_format=READ_ID, size=128, tail=b"", precise=0,
                 config1=0, bp_type=0, branch_type=0, regs_mask=0, clockid=0):
        self.name, self.kind, self.config, self.ids, self.period = name, kind, config, list(ids), period
        self.parts, self.flags, self.read_format = parts.split(), flags.split(), read_format
        self.size, self.tail, self.precise, self.config1, self.bp_type = size, tail, precise, config1, bp_type
        self.branch_type, self.regs_mask, self.clockid = branch_type, regs_mask, clockid

    def id_on(self, cpu):
        return self.ids[cpu % len(self.ids)] if self.ids else 0


class Recording:
    """Records with a time wait in a timeline until `write_rounds` lays them out as perf would."""

    def __init__(self, big_endian=False):
        self.order = ">" if big_endian else "<"
        self.events, self.groups, self.features = [], [], {}
        self.tracing, self.build_ids = b"", []
        self.records, self.timeline = [], []
        self.describe_events = True
        # perf 6.3 cannot read a pipe with smaller attrs, nor perf 6.1 a file with larger ones.
        self.least_piped_attr = 136
        self.file_features = {}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, name):
        data = text(name, 64)
        return self.pack("I", len(data)) + data

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.record(kind, body, misc))

    def event(self, *arguments, **keywords):
        self.events.append(Event(*arguments, **keywords))
        return self.events[-1]

    def machine(self, host="test-host", release="6.1.0-test", arch="x86_64", cpus=2):
        self.features.update({3: self.string(host), 4: self.string(release), 5: self.string("6.1.0"),
                              6: self.string(arch), 7: self.pack("II", cpus, cpus),
                              11: self.pack("I", 2) + self.string("perf") + self.string("record")})

    def clock(self, wall, time):
        return self.pack("IIQQ", 1, 1, wall, time)

    def attr(self, event):
        bits = [FLAGS[name] for name in event.flags]
        if self.order == "<":
            flags = sum(1 << bit for bit in bits) | event.precise << 15
        else:
            flags = sum(1 << 63 - bit for bit in bits) | event.precise << 47
        data = self.pack("IIQQQQQIIQQQQIi", event.kind, event.size, event.config, event.period,
                         sum(1 << PARTS[part] for part in event.parts), event.read_format, flags, 0, event.bp_type,
                         event.config1, 0, event.branch_type, event.regs_mask,
                         8192 * ("stack" in event.parts), event.clockid)
        return (data.ljust(128, b"\0") + event.tail).ljust(event.size, b"\0")[:event.size]

    def readings(self, event, values):
        """`values` is (enabled, running, [(value, id), ...])."""
        enabled, running, counters = values
        form = event.read_format
        times = [enabled] * bool(form & ENABLED) + [running] * bool(form & RUNNING)
        members = [[value] + [id_] * bool(form & READ_ID) for value, id_ in counters]
        if form & GROUP:
            return self.words([len(members)] + times + sum(members, []))
        return self.words(members[0][:1] + times + members[0][1:])

    def part(self, event, name, fields):
        value = fields.get(name)
        if name == "tid":
            return self.pack("II", fields["pid"], value)
        if name == "cpu":
            return self.pack("II", value, 0)
        if name in ("identifier", "id", "stream_id"):
            return self.pack("Q", fields.get("id", event.id_on(fields["cpu"])))
        if name == "read":
            return self.readings(event, value)
        if name == "callchain":
            return self.words([len(value or [])] + (value or []))
        if name == "raw":
            data = padded(bytes(4) + (value or b""))[4:]
            return self.pack("I", len(data)) + data
        if name == "branches":
            flags = 1 | 77 << 4 if self.order == "<" else 1 << 63 | 77 << 44
            entries = sum(([source, target, flags] for source, target in value or []), [])
            count = len(value or [])
            return self.words([count] + [5] * (event.branch_type >> 17 & 1) + entries
                              + [9] * count * (event.branch_type >> 19 & 1))
        if name == "regs":
            return self.words([2] + value if value else [0])
        if name == "stack":
            return self.pack("Q", len(value)) + value + self.pack("Q", len(value)) if value else bytes(8)
        if name == "aux":
            return self.pack("Q", len(value or b"")) + (value or b"")
        return self.pack("Q", value or 0)

    def place(self, data, time, cpu):
        if time:
            self.timeline.append((time, cpu, data))
        else:
            self.records.append(data)

    def sample_bytes(self, event, misc=USER, **fields):
        return self.record(SAMPLE, b"".join(self.part(event, name, fields) for name in PARTS if name in event.parts),
                           misc)

    def sample(self, event, time, pid, tid=None, cpu=0, **fields):
        self.place(self.sample_bytes(event, time=time, pid=pid, tid=tid or pid, cpu=cpu, **fields), time, cpu)

    def side(self, kind, body, time=0, pid=0, tid=0, cpu=0, misc=0, event=None, slack=b""):
        """A kernel record. Without a time it is one that perf synthesizes, with a trailer of zeros."""
        event = event or self.events[0]
        fields = dict(pid=pid, tid=tid, time=time, cpu=cpu)
        trailer = b"".join(self.part(event, name, fields) for name in TRAILER
                           if name in event.parts and "sample_id_all" in event.flags)
        self.place(self.record(kind, body + (trailer if time else bytes(len(trailer))) + slack, misc), time, cpu)

    def comm(self, name, pid, tid=None, **where):
        self.side(COMM, self.pack("II", pid, tid or pid) + text(name), pid=pid, tid=tid or pid, **where)

    def task(self, kind, pid, tid, parent, time, **where):
        self.side(kind, self.pack("IIIIQ", pid, parent, tid, parent, time), time, pid, tid, **where)

    def mmap(self, path, pid, start, length, offset=0, inode=0, **where):
        body = self.pack("IIQQQIIQQII", pid, pid, start, length, offset, 0, 0, inode, 0, 5, 2) + text(path)
        self.side(MMAP2, body, pid=pid, tid=pid, misc=USER, **where)

    def kernel_map(self, path, start, length, offset=0):
        self.side(MMAP, self.pack("IIQQQ", NONE, 0, start, length, offset) + text(path), misc=KERNEL)

    def update(self, event, kind, value):
        self.add(EVENT_UPDATE, self.pack("QQ", kind, event.id_on(0)) + value)

    def stat_maps(self, cpus, interval, threads=(1234,), terms=()):
        self.add(THREAD_MAP, self.pack("Q", len(threads)) + b"".join(self.pack("Q", tid) + text("app", 16)
                                                                     for tid in threads))
        self.add(CPU_MAP, padded(self.pack(f"{2 + len(cpus)}H", 0, len(cpus), *(cpu & 0xffff for cpu in cpus))))
        terms = [(0, 1), (1, interval), (2, 1), *terms]
        self.add(STAT_CONFIG, self.words([len(terms)] + [word for term in terms for word in term]))

    def write_rounds(self, per_round=50, markers=True):
        """Each CPU's buffer is read a little later than the one before, so rounds overlap."""
        timeline = sorted(self.timeline, key=lambda entry: entry[0])
        cpus = 1 + max((cpu for _, cpu, _ in timeline), default=0)
        rounds = {}
        for index, (_, cpu, data) in enumerate(timeline):
            lead = (per_round - 1) * cpu // cpus
            rounds.setdefault(max(index - lead, 0) // per_round, []).append((cpu, data))
        for _, entries in sorted(rounds.items()):
            self.records += [data for _, data in sorted(entries, key=lambda entry: entry[0])]
            if markers:
                self.add(FINISHED_ROUND)
        self.timeline = []

    def trace_formats(self, formats):
        """`formats` is a list of (system, text)."""
        page = b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n" \
               b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n" \
               b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"
        data = b"\x17\x08\x44tracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
        data += b"header_page\0" + self.pack("Q", len(page)) + page + b"header_event\0" + bytes(8)
        data += self.pack("II", 0, len(formats))
        for system, form in formats:
            data += system.encode() + b"\0" + self.pack("IQ", 1, len(form)) + form.encode()
        self.tracing = data + bytes(16)

    def all_features(self, compression):
        features = {}
        if self.describe_events:
            features[12] = self.pack("II", len(self.events), self.events[0].size) + b"".join(
                self.attr(event) + self.pack("I", len(event.ids)) + self.string(event.name) + self.words(event.ids)
                for event in self.events)
        if self.groups:
            features[17] = self.pack("I", len(self.groups)) + b"".join(
                self.string("{anon_group}") + self.pack("II", *group) for group in self.groups)
        if compression:
            features[27] = self.pack("5I", 0, 1, 1, 0, 528384)
        return dict(sorted({**features, **self.features}.items()))

    def build_id_record(self, kind, mode, build_id, path):
        body = self.pack("i", -1) + build_id.ljust(20, b"\0") + bytes([len(build_id), 0, 0, 0]) + text(path, 64)
        return self.record(kind, body if kind == 0 else body + bytes(4), mode | 1 << 15)

    def compressed(self, data, version, first):
        """Stored zstd blocks of an awkward size, so that records straddle them."""
        for start in range(0, len(data), 1001):
            block = data[start:start + 1001]
            frame_header = b"\x28\xb5\x2f\xfd\x00\x48" * (first and not start)
            chunk = frame_header + (len(block) << 3).to_bytes(3, "little") + block
            if version == 1:
                yield self.record(COMPRESSED, chunk)
            else:
                yield self.record(COMPRESSED2, self.pack("Q", len(chunk)) + padded(chunk))

    def data(self, compression):
        out, run, first = [], [], True
        for record in self.records + [b""]:
            kind = struct.unpack_from(self.order + "I", record)[0] if record else ATTR
            if compression and (kind == SAMPLE or (kind < ATTR and (run or not first))):
                run.append(record)
                continue
            if run:
                out += self.compressed(b"".join(run), compression, first)
                run, first = [], False
            out.append(record)
        return b"".join(out)

    def attr_record(self, event):
        attr = self.attr(event).ljust(self.least_piped_attr, b"\0")
        return self.record(ATTR, attr[:4] + self.pack("I", len(attr)) + attr[8:] + self.words(event.ids))

    def pipe(self, compression=0):
        out = [self.pack("QQ", 0x32454c4946524550, 16), *map(self.attr_record, self.events)]
        features = self.all_features(compression)
        out += [self.record(FEATURE, self.pack("Q", number) + body)
                for number, body in features.items() if len(body) < 65520]
        if features:
            out.append(self.record(FEATURE, self.pack("Q", max(32, max(features) + 1))))
        if self.tracing:
            out.append(self.record(TRACING_DATA, self.pack("I", len(padded(self.tracing)))) + padded(self.tracing))
        out += [self.build_id_record(BUILD_ID, *entry) for entry in self.build_ids]
        return b"".join(out) + self.data(compression)

    def file(self, compression=0, unfinished=False):
        features = {**self.all_features(compression), **self.file_features}
        if self.tracing:
            features[1] = self.tracing
        if self.build_ids:
            features[2] = b"".join(self.build_id_record(0, *entry) for entry in self.build_ids)
        if not any(event.parts for event in self.events):
            features[19] = b""
        ids, attrs = b"", b""
        for event in self.events:
            attrs += self.attr(event) + self.words([104 + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        data, start = self.data(compression), 104 + len(ids) + len(attrs)
        bitmap = sum(1 << number for number in features)
        header = self.words([0x32454c4946524550, 104, self.events[0].size + 16, 104 + len(ids), len(attrs), start,
                             0 if unfinished else len(data), 0, 0] + [bitmap >> 64 * i & 2**64 - 1 for i in range(4)])
        table, bodies = b"", b""
        for number in sorted(features):
            table += self.words([start + len(data) + 16 * len(features) + len(bodies), len(features[number])])
            bodies += features[number]
        return header + ids + attrs + data + (b"" if unfinished else table + bodies)
