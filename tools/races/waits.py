"""perf-synth-wait beside perf sched timehist, and on a real program's waits."""

from .workshop import RECORD, ROOT, Race

SWITCHES = "-e context-switches/period=1/ --switch-events -g"
PING_PONG = "taskset -c 0 perf bench sched pipe -l"
SCHEDULER = f"{ROOT}/tests/lib/generate scheduler switches=500000 threads=200 cpus=8 --file"

# With its default buffers, perf record takes about 600 of these samples from each CPU at a time.
INPUTS = {
    "scheduler": f"{SCHEDULER} per_round=5000 frames=0 >$OUT",
    "scheduler_chains": f"{SCHEDULER} per_round=5000 frames=12 >$OUT",
    "scheduler_trickle": f"{SCHEDULER} per_round=50 frames=0 >$OUT",
    "ping_pong": f"{RECORD} {SWITCHES} {PING_PONG} 200000 >$OUT",
    "busy_calls": f"{RECORD} {SWITCHES} -e cpu-clock,raw_syscalls:sys_enter,raw_syscalls:sys_exit"
                  f" {PING_PONG} 50000 >$OUT",
}


def races() -> list[Race]:
    return [
        *(Race("waits", f"perf-synth-wait {{{name}}}", f"perf sched timehist -i {{{name}}}", 10)
          for name in ("scheduler", "scheduler_chains", "scheduler_trickle")),
        Race("waits", "perf-synth-wait {ping_pong} | cat", "cat {ping_pong} | cat"),
    ]
