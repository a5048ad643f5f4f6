"""perf-split beside split(1), and perf-filter's tail and pruning beside cat."""

from .workshop import Race

INPUTS: dict[str, str] = {}


def races() -> list[Race]:
    plain = "split -b 20M {small} out."
    return [
        Race("split", "perf-split -I 500ms -o out {small}", plain, 1 / 2),
        Race("split", "perf-split --size 20M -o out {small}", plain, 1 / 2),
        Race("split", "cat {small} | perf-split -I 500ms -o out", "cat {small} | split -b 20M - out.", 1 / 2),
        Race("split", "perf-split -I 500ms -o out {chains}", "split -b 20M {chains} out.", 1 / 2),
        Race("split", "perf-split --size 2M -z -o out {small}", plain),
        Race("split", "perf-split --by tid -o out {small}", plain),
        Race("split", "perf-filter --prune <{small} | cat", "cat {small} | cat"),
        Race("split", "perf-filter --prune <{chains} | cat", "cat {chains} | cat"),
        Race("split", "cat {small} | perf-filter --time -100ms, | cat", "cat {small} | cat | cat"),
    ]
