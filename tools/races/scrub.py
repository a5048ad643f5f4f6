"""perf-scrub beside the nearest thing that perf has."""

from .workshop import Race

INPUTS: dict[str, str] = {}


def races() -> list[Race]:
    return [
        Race("scrub", "perf-scrub <{small}", "perf inject -b <{small}", 5),
        Race("scrub", "perf-scrub <{chains}", "perf inject -b <{chains}"),
        Race("scrub", "cat {small} | perf-scrub | cat", "cat {small} | cat | cat"),
    ]
