"""perf-dump's listings and tables, and long conditions."""

from collections.abc import Iterator

from .workshop import Race

INPUTS: dict[str, str] = {}
MANY_SYMBOLS = " || ".join(f'sym == "{name}"' for name in [*(f"f{number}" for number in range(29)), "touch_pages"])


def races() -> Iterator[Race]:
    for job in ("perf-dump", "perf-dump --sorted", "perf-dump --csv -F time,comm,sym",
                f"perf-filter --where '{MANY_SYMBOLS}'"):
        yield Race("listings", f"{job} {{small_file}} | cat", "cat {small_file} | cat")
