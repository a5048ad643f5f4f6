"""Judges what a tool writes by what `perf report` shows for it, with no options, as a user runs it."""

import functools
import os
import re
import shlex
import subprocess
import tempfile
from typing import NamedTuple

# After these the report must be what it was.
FAITHFUL = [
    "perf-cat -z", "perf-cat --compat", "perf-cat --salvage", "perf-annotate-names",
    "perf-annotate-names --unit '*=x' --scale '*=2'", "perf-synth-clock --start @1700000000", "perf-filter --dsos '*'",
    "perf-filter --every 1", "perf-filter --strip addr,cpu,stream_id,weight,data_src,transaction,phys_addr,cgroup,aux",
    "perf-filter --drop-records EXIT,THROTTLE,UNTHROTTLE", "perf-filter --drop-records FINISHED_ROUND,FINISHED_INIT",
    "perf-filter --drop-records EVENT_UPDATE", "perf-filter --time +0,", "perf-filter --prune",
]
# After these it must still show all the weight that is left. INPUT is the input's name.
CHANGING = [
    "perf-filter --every 3", "perf-filter -e '#0' --invert", "perf-filter -e '#0'", "perf-filter --where kernel",
    "perf-filter --time +1ms,+90ms", "perf-filter --max-stack 2", "perf-filter --drop-records FEATURE",
    *(f"perf-filter --strip {what}" for what in "raw branches callchain stack regs kernel kernel-frames".split()),
    "perf-annotate-names --prefix p --comm '*=job' --path /=/no/", "perf-annotate-names --build-ids",
    "perf-synth-round", "perf-synth-round -I 20", "perf-synth-round --per-thread", "perf-unwind", "perf-cat INPUT",
    "perf-scrub", "perf-filter --time -50ms,",
]
# What a tool may say instead, when the recording does not have what it needs.
REFUSALS = re.compile(r"hardware trace|--call-graph dwarf|cannot unwind|perf record -T|have no '|no clock|counts")
COMPLAINTS = re.compile(r"(?i)fail|invalid|incompatible|wrong|error|unknown|out of order|abort|warning|selected")


class Report(NamedTuple):
    lines: list
    complaints: set
    of_branches: bool

    def weight(self):
        return sum(int(line.split()[-1]) for line in self.lines if line.startswith("# Event count"))


def is_pipe(data):
    return 16 in (data[8], data[15])


def ask(reader, data, *arguments):
    with tempfile.NamedTemporaryFile(dir=".") as file:
        file.write(data)
        file.flush()
        done = subprocess.run([reader, *arguments, "-i", "-" if is_pipe(data) else file.name], timeout=300,
                              input=data if is_pipe(data) else b"", capture_output=True, check=False)
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def report(reader, data):
    """Rows of equal weight have no fixed order, and the tip at the end is random."""
    status, out, err = ask(reader, data, "report", "--stdio")
    lines = sorted(" ".join(line.split()) for line in out.splitlines() if not re.match(r"# \(|[#. ]*$", line))
    err = re.sub(r"Error:\n.* has no samples!", "", err)
    complaints = {re.sub(r"(0x)?[0-9a-f]*\d[0-9a-f]*", "N", line)
                  for line in err.splitlines() if COMPLAINTS.search(line)}
    return Report(lines, complaints | ({f"status {status}"} if status else set()), "Source Symbol" in out)


def weight_in_script(reader, data):
    _, out, _ = ask(reader, data, "script", "-G", "-F", "period")
    return sum(int(word) for word in re.findall(r"(?m)^ *(\d+) *$", out))


def rewritten(command, data, form):
    """None if the tool refuses for a good reason."""
    with tempfile.NamedTemporaryFile(dir=".") as file:
        file.write(data)
        file.flush()
        words = shlex.split(command.replace("INPUT", file.name)) + ["--format", form, file.name]
        done = subprocess.run(words, capture_output=True, timeout=300, check=False,
                              env={**os.environ, "MAY_FAIL": "1"})
    if done.returncode == 1 and REFUSALS.search(done.stderr.decode()):
        return None
    assert done.returncode == 0 and done.stdout, f"status {done.returncode}: {done.stderr.decode()}"
    return done.stdout


def assert_same(found, expected):
    differences = [f"-{line}" for line in set(expected.lines) - set(found.lines)][:5]
    differences += [f"+{line}" for line in set(found.lines) - set(expected.lines)][:5]
    assert found.lines == expected.lines, "the report changed:\n" + "\n".join(differences)


class Judge:
    """One perf's view of one recording.

    Its report on a pipe has other columns than that on a file. So each output is held against a plain copy
    in the same format, and the copy in the input's own format against the input.
    """

    def __init__(self, reader, data):
        self.reader, self.data = reader, data
        self.report = functools.cache(lambda written: report(reader, written))
        self.copy = functools.cache(lambda form: rewritten("perf-cat", data, form))

    def can_read(self):
        return self.report(self.data).weight() > 0

    def fault(self, command, form):
        """What is wrong with the command's output, or None."""
        try:
            written = rewritten(command, self.data, form)
            if written is not None:
                self.check(command, form, written)
        except AssertionError as error:
            return f"{command} --format {form}, read by {self.reader}: {error}"
        return None

    def check(self, command, form, written):
        found, original = self.report(written), self.report(self.data)
        assert found.complaints <= original.complaints, found.complaints - original.complaints
        if command in FAITHFUL:
            assert_same(found, self.report(self.copy(form)))
        elif command == "perf-cat" and is_pipe(self.data) == (form == "pipe"):
            assert_same(found, original)
        # A table of branches counts those, and has no rows if a filter left none.
        elif not found.of_branches and (found.weight() or not original.of_branches):
            expected = weight_in_script(self.reader, written)
            assert found.weight() == expected, f"the report shows a weight of {found.weight()}, not {expected}"

    def faults(self, commands):
        found = [self.fault(command, form) for command in ["perf-cat", *commands] for form in ("file", "pipe")]
        return list(filter(None, found))
