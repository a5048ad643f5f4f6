"""Recordings of code in binaries that a test has made, and of very many binaries."""

import os

import recording as r

from .general import APP, KERNEL_BASE, LIBRARY, START


def visits(rec, *, at="", inodes=0, length=0x10000000, **machine):
    """A sample at each PATH:OFFSET of a list. Each path has a process, and is mapped from its first byte.

    Every sample is let through before the next record, so a shorter list gives a prefix of the stream.
    """
    event = rec.event("cpu-clock", ids=[1])
    rec.machine(**machine)
    rec.add(r.FINISHED_INIT)
    pids = {}
    for number, visit in enumerate(at.split(",")):
        path, offset = visit.rsplit(":", 1)
        time = START + 10 * number
        if path not in pids:
            pids[path] = 100 + len(pids)
            rec.mmap(path, pids[path], LIBRARY, length, inode=os.stat(path).st_ino if inodes else 0, time=time)
        rec.sample(event, time + 1, pids[path], ip=LIBRARY + int(offset, 16), period=1)
        rec.write_rounds()
        rec.add(r.FINISHED_ROUND)


def passing(rec, processes=1000, path="//anon", offset=0, alive=0, announced=0, **machine):
    """Processes that map `path`, with their number for a {} in it, have a sample there, and exit."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time period")
    rec.machine(**machine)
    rec.add(r.FINISHED_INIT)
    for number in range(processes):
        pid, time = 5000000 + number, START + 10 * number
        if announced:
            rec.records.append(rec.build_id_record(r.BUILD_ID, r.USER, b"%20d" % number, path.format(number)))
        rec.mmap(path.format(number), pid, APP, 0x10000000, time=time)
        rec.sample(event, time + 1, pid, ip=APP + offset, period=1)
        if not alive:
            rec.task(r.EXIT, pid, pid, 1, time + 2)
        if number % 100 == 99:
            rec.write_rounds(300)
    rec.write_rounds(300)


def late_stack(rec, binary="", offset=0, stacks=1):
    """A plain sample in a function without a frame. Then one with a stack, in which it was called from itself."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time period callchain regs stack", regs_mask=0x1c0)
    rec.machine()
    rec.mmap(binary, 100, APP, 0x10000000)
    rec.add(r.FINISHED_INIT)
    copies = [{}] + [dict(regs=[0, 0x7000, APP + offset], stack=rec.words([APP + offset + 1, 0]))] * stacks
    for number, copy in enumerate(copies):
        rec.sample(event, START + number, 100, ip=APP + offset, period=1, **copy)
        rec.write_rounds()
        rec.add(r.FINISHED_ROUND)


def kernel_files(rec, kernel_id="", module="[xfs]", module_id="", offset=0, **machine):
    """A sample at `offset` in the kernel, and one in a module. The build ids are given as id:HEX."""
    event = rec.event("cpu-clock", ids=[1])
    rec.machine(**machine)
    for build_id, path in ((kernel_id, "[kernel.kallsyms]"), (module_id, module)):
        if build_id:
            rec.build_ids.append((r.KERNEL, bytes.fromhex(build_id[3:]), path))
    rec.kernel_map("[kernel.kallsyms]_text", KERNEL_BASE, 0x1000000, KERNEL_BASE)
    rec.kernel_map(module, 0xffffffffc0000000, 0x1000)
    for number, start in enumerate((KERNEL_BASE, 0xffffffffc0000000)):
        rec.sample(event, START + number, 100, misc=r.KERNEL, ip=start + offset, period=1)
    rec.write_rounds()


def one_map(rec, path="", start=LIBRARY, offset=0, length=0x100000, at="0", build_id="", inode=0, generation=0,
            **machine):
    """One map, and a sample at each of a list of distances into it."""
    event = rec.event("cpu-clock", ids=[1])
    rec.machine(**machine)
    if build_id:
        rec.build_ids.append((r.USER, bytes.fromhex(build_id[3:]), path))
    body = rec.pack("IIQQQIIQQII", 100, 100, start, length, offset, 0, 0, inode, generation, 5, 2) + r.text(path)
    rec.side(r.MMAP2, body, pid=100, tid=100, misc=r.USER, time=1000)
    for number, distance in enumerate(str(at).split(",")):
        rec.sample(event, 2000 + number, 100, ip=start + int(distance, 0), period=1)
    rec.write_rounds()


def varint(number):
    return bytes([number & 0x7f | 0x80]) + varint(number >> 7) if number >> 7 else bytes([number])


def message(*fields):
    return b"".join(varint(tag << 3) + varint(value) if isinstance(value, int) else
                    varint(tag << 3 | 2) + varint(len(value)) + value for tag, value in fields)


def device(rec, feature=128, old=0, jit=0):
    """Symbols in simpleperf's or hiperf's feature. Samples: in the kernel, in a library, and past its function."""
    def counted(data):
        return rec.pack("I", len(data)) + data

    def entry(path, kind, first_address, first_offset, start, name):
        if feature == 132:
            return counted(message((1, path), (2, kind), (3, first_address),
                                   (4, message((1, start), (2, 16), (3, name))), (6, message((1, first_offset)))))
        if feature == 192:
            return (counted(path + b"\0") + rec.pack("IQQ", kind, first_address, first_offset) + counted(b"\0")
                    + rec.pack("IQI", 1, start, 16 if kind else 0) + counted(name + b"\0"))
        return counted(path + b"\0" + rec.pack("IQIQI", kind, first_address, 1, start, 16) + name + b"\0"
                       + (b"" if old else rec.pack("Q", first_offset)))

    event = rec.event("cpu-clock", ids=[1])
    rec.machine()
    rec.features[feature] = (rec.pack("I", 2) * (feature == 192)
                             + entry(b"[kernel.kallsyms]", 0, 0, 0, KERNEL_BASE + 0x100, b"schedule")
                             + entry(b"/system/lib/libx.so", 2, 0x5000, 0x4000, LIBRARY + 0x100 if jit else 0x5100,
                                     b"_ZN1x4drawEi"))
    rec.kernel_map("[kernel.kallsyms]", KERNEL_BASE, 0x1000000)
    body = rec.pack("IIQQQ24xII", 100, 100, LIBRARY, 0x1000, 0x4000, 0x4000 if jit else 5, 2)
    rec.side(r.MMAP2, body + r.text("/system/lib/libx.so"), pid=100, tid=100, misc=r.USER)
    rec.sample(event, START, 100, misc=r.KERNEL, ip=KERNEL_BASE + 0x108, period=1)
    for distance in (0x108, 0x110):
        rec.sample(event, START + distance, 100, ip=LIBRARY + distance, period=1)
    rec.write_rounds()
