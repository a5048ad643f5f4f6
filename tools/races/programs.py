"""Folding and unwinding on real programs, whose long names and deep inlining a toy would hide."""

import itertools
import os
import re
import subprocess
from collections.abc import Iterator

from .workshop import ROOT, Race

WORKLOADS = ROOT / "tests" / "workloads"
INSTALL = f"{ROOT}/tools/setup --packages"

# Each runs for some seconds, part of it in the kernel.
PROGRAMS = {
    "cxx": "{documents} 3000",
    "rust": "{words} 3500",
    "cpython": f"{{cpython}} {WORKLOADS}/letters.py 1000",
    "node": f"{{node}} --perf-basic-prof --no-logfile-per-isolate {WORKLOADS}/trees.js 400",
}
CALL_GRAPHS = {"fp": "-F 50000 -g", "dwarf": "-F 8000 --call-graph dwarf"}

INPUTS = {
    "documents": f"{INSTALL} g++ nlohmann-json3-dev libc6-dbg && "
                 f"c++ -O2 -g -fno-omit-frame-pointer -o $OUT {WORKLOADS}/documents.cc",
    "words": f"(command -v rustc || {INSTALL} rustc) && "
             f"rustc -O -g -C force-frame-pointers=yes -o $OUT {WORKLOADS}/words.rs",
    "cpython": f"{INSTALL} python3-dbg && ln -s /usr/bin/python3 $OUT",
    "node": f"(command -v node || {INSTALL} nodejs) && ln -s $(command -v node) $OUT",
    **{f"{name}_{kind}": f"perf record -q -m 512 -o - -e cpu-clock {options} {command} >$OUT"
       for name, command in PROGRAMS.items() for kind, options in CALL_GRAPHS.items()},
}

FOLDED = "report --stdio --no-children -g folded"

# perf can take many minutes over inlined functions. Where it is stopped, the true ratio is higher.
AT_MOST_A_MINUTE = "{{ timeout 60 %s || (($? == 124)); }}"


def inlines_in_call_chains() -> bool:
    """Before 7.0, perf shows inlined functions only in the stacks that it unwinds itself."""
    version = subprocess.run([os.environ["NEWER_PERF"], "--version"], capture_output=True, text=True, check=False)
    return bool(re.search(r"version ([7-9]|\d\d)", version.stdout))


def races() -> Iterator[Race]:
    """Which perf is fastest depends on the program, so each takes part. 6.1 needs minutes for inlined functions."""
    for name, kind in itertools.product(PROGRAMS, CALL_GRAPHS):
        recording = f"{{{name}_{kind}}}"
        for perf in ("perf", "$NEWER_PERF"):
            yield Race("programs", f"perf-fold --no-inline {recording}",
                       f"{perf} {FOLDED} --no-inline -i {recording}", 5)
        if kind == "dwarf" or inlines_in_call_chains():
            yield Race("programs", f"perf-fold {recording}",
                       AT_MOST_A_MINUTE % f"$NEWER_PERF {FOLDED} --inline -i {recording}", 10)
        if kind == "dwarf":
            yield Race("programs", f"perf-unwind {recording}", f"perf {FOLDED} --no-inline -i {recording}",
                       15 if name == "cxx" else None)
