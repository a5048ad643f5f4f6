"""perf-synth-wait beside perf sched timehist, and on a real program's waits."""

from .workshop import RECORD, ROOT, Race

SWITCHES = "-e context-switches/period=1/ --switch-events -g"
SCHEDULER = f"{ROOT}/tests/lib/generate scheduler switches=500000 threads=200 cpus=8 --file"

INPUTS = {
    "scheduler": f"{SCHEDULER} frames=0 >$OUT",
    "scheduler_chains": f"{SCHEDULER} frames=12 >$OUT",
    "ping_pong": f"{RECORD} {SWITCHES} taskset -c 0 perf bench sched pipe -l 200000 >$OUT",
}


def races() -> list[Race]:
    return [
        Race("waits", "perf-synth-wait {scheduler}", "perf sched timehist -i {scheduler}", 10),
        Race("waits", "perf-synth-wait {scheduler_chains}", "perf sched timehist -i {scheduler_chains}", 10),
        Race("waits", "perf-synth-wait {ping_pong} | cat", "cat {ping_pong} | cat"),
    ]
