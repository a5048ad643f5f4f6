"""Makes the inputs, and runs and times commands among them."""

import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
RECORD = "perf record -q -m 4096 -o -"


@dataclass(frozen=True)
class Race:
    section: str
    ours: str
    peer: str
    target: float | None = None


class Workshop(dict[str, str]):
    """Maps an input's name to its path, and makes it when it is first asked for."""

    def __init__(self, directory: Path, inputs: dict[str, str]) -> None:
        super().__init__()
        self.directory = directory
        self.inputs = inputs

    def __missing__(self, name: str) -> str:
        path = self.directory / name
        if not path.exists():
            self.run(f"OUT={name}.new; {self.inputs[name].format_map(self)} && mv $OUT {name}")
        self[name] = f"./{name}"
        return self[name]

    def run(self, command: str) -> float:
        for old in [self.directory / "out", *self.directory.glob("out.*")]:
            old.unlink(missing_ok=True)
        start = time.perf_counter()
        done = subprocess.run(["bash", "-c", command], cwd=self.directory, check=False,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode:
            raise RuntimeError(f"{command}: {done.stderr.decode(errors='replace').strip()}")
        return time.perf_counter() - start

    def seconds(self, command: str, repeats: int) -> float:
        """Repeats within one shell, so that its own start does not count in a short command."""
        loop = f"set -o pipefail; for ((i = 0; i < {repeats}; i++)); do {command} || exit; done"
        return self.run(loop) / repeats

    def peak_megabytes(self, command: str) -> float:
        self.run(re.sub(r"\bperf-", "/usr/bin/time -f %M -o peak perf-", command, count=1))
        return int((self.directory / "peak").read_text().split()[-1]) / 1000


@dataclass(frozen=True)
class Trial:
    """A measurement that prints its own result. It is given the workshop and the number of runs."""

    name: str
    run: Callable[[Workshop, int], None]
