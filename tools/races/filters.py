"""Each filter beside cat and perf, on dense streams of page faults."""

import re
import statistics
from collections.abc import Iterator

from .workshop import RECORD, ROOT, Race, Trial, Workshop

MAIN_STREAMS = ("small", "chains", "stacks")
FIELDS = "tid,cpu,time,period,event,ip"
WHERE = "'tid != 1 && time > 5s && (ip & 0xff) < 200'"
PYTHON_JOB = "import json,re; [re.findall('[0-9]+', json.dumps(list(range(2000)))) for _ in range(9000)]"

INPUTS = {
    "faults": f"cc -O1 -g -fno-omit-frame-pointer -pthread -o $OUT {ROOT}/tests/workloads/faults.c",
    "small": f"{RECORD} -e page-faults -c 1 -T --sample-cpu {{faults}} 4800000 >$OUT",
    "chains": f"{RECORD} -e page-faults -c 1 -g {{faults}} 1600000 >$OUT",
    "stacks": f"{RECORD} -e page-faults -c 8 --call-graph dwarf {{faults}} 288000 20000 >$OUT",
    "tiny": f"{RECORD} -e page-faults -c 1 -T --sample-cpu -g true >$OUT",
    "events": f"{RECORD} -e page-faults,minor-faults -c 1 -T --sample-cpu {{faults}} 2400000 >$OUT",
    "group": f"{RECORD} -e '{{{{page-faults,minor-faults}}}}:S' -c 1 {{faults}} 4000000 >$OUT",
    "traces": f"{RECORD} -e exceptions:page_fault_user {{faults}} 2400000 >$OUT",
    "python": f'{RECORD} -e cpu-clock -F 5000 --call-graph dwarf /usr/bin/python3 -c "{PYTHON_JOB}" >$OUT',
    "small_file": "perf-cat {small} -o $OUT",
    "small_z": "perf record -q -m 4096 -z -o - -e page-faults -c 1 -T --sample-cpu {faults} 4800000 >$OUT",
    "small_zst": "perf-cat {small_z} | zstd -q -1 >$OUT",
    "chains_file": "perf-cat {chains} -o $OUT",
    "chains_z": "perf-cat -z {chains} >$OUT",
    "stacks_file": "perf-cat {stacks} -o $OUT",
    "stacks_z": "perf-cat -z {stacks} >$OUT",
    "ping_pong_file": "perf-cat {ping_pong} -o $OUT",
    "ping_pong_z": "perf-cat -z {ping_pong} >$OUT",
    "busy_calls_file": "perf-cat {busy_calls} -o $OUT",
    "busy_calls_z": "perf-cat -z {busy_calls} >$OUT",
    "half_1": "perf-filter -c worker {small} >$OUT",
    "half_2": "perf-filter -c worker --invert {small} >$OUT",
    "small_tid": "perf-dump -F tid {small} | sed -n '100000{{p;q}}' >$OUT",
    "chains_tid": "perf-dump -F tid {chains} | sed -n '100000{{p;q}}' >$OUT",
    "small_time": "perf-dump -F time {small} | sed -n '2000000{{s/$/ns,/p;q}}' >$OUT",
    "chains_time": "perf-dump -F time {chains} | sed -n '800000{{s/$/ns,/p;q}}' >$OUT",
}

# Every tool and main option, and the stream that suits it.
JOBS = {
    "perf-cat": "small",
    "perf-cat -z": "small",
    "perf-cat --compat": "small",
    "perf-cat --salvage": "small",
    "perf-annotate-names --prefix x --comm worker=w --build-ids": "small",
    "perf-annotate-names --rename page-faults=f --path /dev=/opt": "small",
    "perf-annotate-names --rules <(echo comm worker=w)": "small",
    "perf-filter -C 0": "small",
    "perf-filter --pid 1 --invert": "small",
    "perf-filter --time +1s,+3s": "small",
    "perf-filter -c worker": "small",
    "perf-filter --dsos faults": "small",
    "perf-filter -S touch_pages": "small",
    "perf-filter --every 10": "small",
    "perf-filter --drop-records switch": "small",
    "perf-filter --strip cpu": "small",
    "perf-filter --strip kernel": "chains",
    "perf-filter --strip kernel-frames": "chains",
    "perf-filter --strip stack,regs": "stacks",
    "perf-filter --max-stack 4": "chains",
    "perf-filter --where 'callchain has \"main\"'": "chains",
    "perf-synth-round -I 100": "small",
    "perf-synth-round -I 100 --per-cpu --stat-only": "small",
    "perf-synth-round -I 100 --per-thread": "small",
    "perf-synth-clock --this-boot": "small",
    "perf-synth-clock --start @1700000000": "small",
    "perf-synth-wait": "ping_pong",
    "perf-synth-wait --state blocked": "ping_pong",
    "perf-synth-wait --wall --syscalls": "busy_calls",
    "perf-unwind": "stacks",
    "perf-fold": "chains",
    "perf-fold --tid-frames --count --short-names --root main": "chains",
    "perf-export --to pprof": "chains",
    "perf-export --to firefox": "chains",
    "perf-scrub": "chains",
    "perf-scrub --keep 'libc*' --map out.map": "chains",
    "perf-dump --check": "small",
    "perf-dump --summary": "small",
    "perf-dump -F tid,time,ip": "small",
    "perf-dump -F comm,sym": "small",
    "perf-dump -F srcfunc,srcline": "chains",
    "perf-dump --json": "small",
}


def copying_races() -> Iterator[Race]:
    for tool in ("perf-cat", "perf-annotate-names", "perf-synth-clock --this-boot"):
        for name in MAIN_STREAMS:
            stream = f"{{{name}}}"
            yield Race("copy", f"{tool} <{stream} | cat", f"cat {stream} | cat", 2)
            yield Race("copy", f"cat {stream} | {tool} | cat", f"cat {stream} | cat | cat", 1 / 0.85)
    yield Race("copy", "perf-cat <{small} | cat", "perf inject <{small} | cat", 10)


def selecting_races() -> Iterator[Race]:
    for name in ("small", "chains"):
        stream = f"{{{name}}}"
        for option in (f"--tid $(<{{{name}_tid}})", f"--time $(<{{{name}_time}})", f"--where {WHERE}"):
            yield Race("select", f"perf-filter {option} <{stream} | cat", f"cat {stream} | cat", 1)
            yield Race("select", f"cat {stream} | perf-filter {option} | cat", f"cat {stream} | cat | cat", 1)
        yield Race("select", f"perf-filter -c worker {stream}", f"perf script -c worker -F tid -i {stream}", 25)
        yield Race("select", f"perf-filter -S touch_pages {stream}", f"perf script -S touch_pages -i {stream}", 20)
        yield Race("select", f"perf-annotate-names --build-ids <{stream}", f"perf inject -b <{stream}", 10)


def converting_races() -> Iterator[Race]:
    yield Race("convert", "perf-cat -o out <{small}", "$NEWER_PERF inject -o out <{small}", 20)
    yield Race("convert", "perf-cat {small_file} | cat", "$NEWER_PERF inject -i {small_file} -o - | cat", 10)
    yield Race("convert", "perf-cat {small_z}", "zstd -dc {small_zst}", 1 / 1.5)
    yield Race("convert", "perf-cat {half_1} {half_2}", "perf report --stats -i {small}", 10)


def analysing_races() -> Iterator[Race]:
    folded = "perf report --stdio --no-children --no-inline -g folded -i"
    yield Race("analyse", f"perf-dump -F {FIELDS} {{small}}", f"perf script -F {FIELDS} -i {{small}}", 15)
    yield Race("analyse", "perf-synth-round -I 100 {small}", "perf report --stats -i {small}", 30)
    yield Race("analyse", "perf-fold {chains}", "perf report --stdio -g folded -i {chains}", 10)
    yield Race("analyse", "perf-unwind {stacks}", f"{folded} {{stacks}}", 5)
    yield Race("analyse", "perf-unwind {python}", f"{folded} {{python}}")
    yield Race("analyse", "perf-fold {python}", f"{folded} {{python}}")


def other_races() -> Iterator[Race]:
    for tool in ("perf-cat", "perf-annotate-names", "perf-dump -F tid", "perf-filter --tid 1 --invert",
                 "perf-synth-round", "perf-synth-clock --this-boot", "perf-fold", "perf-dump --summary",
                 "perf-export --to pprof", "perf-scrub"):
        target = 1 / 2 if tool in ("perf-cat", "perf-annotate-names", "perf-dump -F tid") else None
        yield Race("tiny", f"{tool} <{{tiny}} | cat", "cat {tiny} | cat", target)
    for name in ("events", "group", "traces"):
        for tool in ("perf-cat", "perf-filter -e '#0'", "perf-synth-round -I 100", "perf-dump -F event,tid,period"):
            yield Race("kinds", f"{tool} <{{{name}}} | cat", f"cat {{{name}}} | cat")
    yield Race("kinds", "perf-filter --where 'raw.address & 0x1000' <{traces} | cat", "cat {traces} | cat")
    yield Race("ways", "perf-filter --time 10%-20% {small_file} | cat", "cat {small_file} | cat")
    for job, name in JOBS.items():
        yield Race("ways", f"cat {{{name}}} | {job} | cat", f"cat {{{name}}} | cat | cat")
        yield Race("ways", f"{job} {{{name}_file}} | cat", f"cat {{{name}_file}} | cat")
        yield Race("ways", f"{job} {{{name}_z}} | cat", f"cat {{{name}_file}} | cat")


def live_losses(workshop: Workshop, runs: int) -> None:
    """Samples lost behind perf record at its highest rate, with its default buffers."""
    record = f"perf record -q -e page-faults -c 1 -g -o - {workshop['faults']} 1000000"
    chains = {
        "four cats": "cat | cat | cat | cat",
        "four filters": "perf-annotate-names | perf-synth-clock | perf-filter --tid 1 --invert"
                        " | perf-synth-round -I 100",
    }
    losses: dict[str, list[int]] = {name: [] for name in chains}
    for _ in range(runs):
        for name, chain in chains.items():
            workshop.run(f"{record} | {chain} >live && perf-dump --summary live >summary")
            found = re.search(r"^lost +(\d+)", (workshop.directory / "summary").read_text(), re.MULTILINE)
            losses[name].append(int(found.group(1)) if found else 0)
    for name, lost in losses.items():
        print(f"lost of 1000000 samples behind {name}: median {statistics.median(lost):.0f}, all {sorted(lost)}")


def races() -> list[Race]:
    return [*copying_races(), *selecting_races(), *converting_races(), *analysing_races(), *other_races()]


def trials() -> list[Trial]:
    return [Trial("live", live_losses)]
