"""Recordings for the tests of perf-synth-round."""

import recording as r

from .general import APP, START, begin


def hopping(rec, how="samples", share=1, kind=0, whole_cpus=0, listed="ids"):
    """A thread that runs 1 ms on each of two CPUs in turn, ten times, and counts 1000 per ms.

    Its counter runs 1/share of the time, and is read in the samples or, with how=exit, when the
    thread exits. With `whole_cpus`, each CPU has a counter of its own, which is on for the whole 10 ms.
    `listed` says which record tells the two cases apart.
    """
    event = rec.event("cycles" if kind == 0 else "page-faults", kind, 2 * kind, ids=[1, 2],
                      parts="ip tid time id cpu period" + " read" * (how == "samples"),
                      flags="sample_id_all exclude_guest" + " inherit inherit_stat" * (how == "exit"),
                      read_format=r.ENABLED | r.RUNNING | r.READ_ID)
    target = 2**64 - 1 if whole_cpus else 100
    if listed == "ids":
        rec.add(r.ID_INDEX, rec.words([2, 1, 0, 0, target, 2, 1, 1, target]))
    else:
        rec.add(r.THREAD_MAP, rec.words([1, target]) + r.text("app", 16))
    begin(rec)
    readings = {}
    for step in range(1, 11):
        cpu, slices = step % 2, (step + 1) // 2
        enabled = 1_000_000 * (2 * slices if whole_cpus else step)
        running = (enabled if whole_cpus else 1_000_000 * slices) // share
        readings[cpu] = running, [(1000 * slices // share, 1 + cpu)]
        rec.sample(event, START + 1_000_000 * step, 100, cpu=cpu, ip=APP, period=300, read=(enabled, *readings[cpu]))
    for cpu in (0, 1) * (how == "exit"):
        rec.side(r.READ, rec.pack("II", 100, 100) + rec.readings(event, (10_000_000, *readings[cpu])),
                 START + 11_000_000 + cpu, 100, 100)
    rec.write_rounds()
