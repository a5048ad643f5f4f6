"""perf-compare: its speed beside perf-fold, and how often its gate is right about a real program."""

import json
import random
import statistics
import subprocess
from dataclasses import dataclass

from .workshop import ROOT, Race, Trial, Workshop

WORKLOADS = ROOT / "tests" / "workloads"
PLANTED = "checksum"
ROUNDS = 30
COMPARISONS = 100


def lua(passes: int) -> str:
    return (f"{ROOT}/tools/setup --packages liblua5.4-dev"
            f" && cc -O2 -g -DPASSES={passes} -o $OUT {WORKLOADS}/lua_host.c -l:liblua5.4.a -lm")


def record(program: str, options: str) -> str:
    return f"perf record -q -B -m 8192 -e cpu-clock {options} -o - {{{program}}} {WORKLOADS}/ledger.lua"


# A round runs each of these once. "same" is a second build of "base"; "slow" has the slowdown.
BUILDS = {"base": 5, "same": 5, "slow": 6}

INPUTS = {
    **{f"lua_{build}": lua(passes) for build, passes in BUILDS.items()},
    # Folding comes afterwards, so that it does not disturb the run.
    **{f"ledger_{build}_{number}": f"{record(f'lua_{build}', '-F 20000 --call-graph dwarf')} >$OUT.data"
                                   " && perf-fold --count $OUT.data >$OUT && rm $OUT.data"
       for build in BUILDS for number in range(ROUNDS)},
    "ledger_runs": f"mkdir $OUT && for i in $(seq 10 29); do {record('lua_base', '-F 20000 -g')} >$OUT/$i; done",
}


@dataclass(frozen=True)
class Outcome:
    status: int
    named_first: bool
    total_limit: float
    function_limit: float


def compare(workshop: Workshop, rounds: list[int], base: str, new: str) -> Outcome:
    sides = [[workshop[f"ledger_{build}_{number}"] for number in rounds] for build in (base, new)]
    done = subprocess.run(["perf-compare", "--json", "--fail-above", "10%", *sides[0], "--to", *sides[1]],
                          cwd=workshop.directory, check=False, capture_output=True)
    if not done.stdout:
        raise RuntimeError(done.stderr.decode(errors="replace").strip())
    report = json.loads(done.stdout)
    first = report["functions"][0]
    return Outcome(done.returncode, first["name"] == PLANTED and first["verdict"] == "slower",
                   report["detectable"]["total"], report["detectable"]["function"])


def gate_trial(workshop: Workshop, runs: int) -> None:
    """Records the rounds once. Each comparison then draws ten of them, so comparisons share runs."""
    del runs
    for number in range(ROUNDS):
        for build in BUILDS:
            workshop[f"ledger_{build}_{number}"]
    rng = random.Random(1)
    draws = [rng.sample(range(ROUNDS), 10) for _ in range(COMPARISONS)]
    equal = [compare(workshop, rounds, *rng.sample(["base", "same"], 2)) for rounds in draws]
    planted = [compare(workshop, rounds, rng.choice(["base", "same"]), "slow") for rounds in draws]
    print(f"of {COMPARISONS} comparisons of equal builds: {sum(o.status == 3 for o in equal)} false alarms "
          f"(target: at most 1), {sum(o.status == 1 for o in equal)} without enough evidence")
    print(f"of {COMPARISONS} with {PLANTED} 20% slower: {sum(o.status == 3 and o.named_first for o in planted)} "
          "caught and named first (target: at least 95)")
    print(f"median smallest change to be found: {statistics.median(o.total_limit for o in equal):.1%} of the total, "
          f"{statistics.median(o.function_limit for o in equal):.1%} of a function with a 5% share")


def races() -> list[Race]:
    ours = "perf-compare {ledger_runs}/1? --to {ledger_runs}/2?"
    return [Race("compare", ours, "for run in {ledger_runs}/*; do perf-fold $run; done", 1)]


def trials() -> list[Trial]:
    return [Trial("gate", gate_trial)]
