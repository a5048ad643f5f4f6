"""Samples at chosen addresses of a real binary, which is mapped from its first byte at APP."""

import recording as r

from .general import APP, KERNEL_BASE, START

KERNEL, USER = 2**64 - 128, 2**64 - 512


def in_code(rec, binary="", stacks="", kind="chain", arch="x86_64", build_id=""):
    """A sample for each line of the file `stacks`: hexadecimal offsets, innermost first.

    `kind` says how they are stored: as a chain, as branch records (lbr), as a chain whose second
    item is in the link register (lr), or as a chain in a kernel that was moved to KERNEL_BASE.
    That kernel's `build_id` is in hexadecimal, after an x.
    """
    more = dict(lbr=dict(parts="ip tid time period callchain branches", branch_type=1 << 11),
                lr=dict(parts="ip tid time period callchain regs", regs_mask=1 << 30))
    event = rec.event("cpu-clock", ids=[1], **more.get(kind, dict(parts="ip tid time period callchain")))
    rec.machine(arch=arch)
    rec.comm("app", 100)
    if kind == "kernel":
        rec.build_ids.append((r.KERNEL, bytes.fromhex(build_id[1:]), "[kernel.kallsyms]"))
        rec.kernel_map("[kernel.kallsyms]_text", KERNEL_BASE, 1 << 24, KERNEL_BASE)
    else:
        rec.mmap(binary, 100, APP, 1 << 28)
    with open(stacks, encoding="ascii") as lines:
        for index, line in enumerate(lines):
            ip, *callers = ((KERNEL_BASE if kind == "kernel" else APP) + int(word, 16) for word in line.split())
            fields = dict(
                chain=dict(callchain=[USER, ip, *callers]),
                kernel=dict(callchain=[KERNEL, ip, *callers], misc=r.KERNEL),
                lbr=dict(callchain=[USER, ip], branches=[(caller, APP) for caller in callers]),
                lr=dict(callchain=[USER, ip, *callers[1:]], regs=callers[:1]),
            )
            rec.sample(event, START + index, 100, ip=ip, period=1, **fields[kind])
    rec.write_rounds()
