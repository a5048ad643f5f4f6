"""Keeps CPython busy in its standard library, for tools/bench. Usage: letters.py ROUNDS"""

import collections
import difflib
import json
import re
import sys
import textwrap
from pathlib import Path

text = Path(textwrap.__file__).read_text(encoding="utf-8")
for _ in range(int(sys.argv[1])):
    lines = textwrap.wrap(text, 60)
    counts = collections.Counter(re.findall(r"\w+", text))
    # Through a file, so that some samples are in the kernel.
    Path("letters.json").write_text(json.dumps({"lines": lines, "counts": counts}, indent=1))
    again = json.loads(Path("letters.json").read_text())
    list(difflib.unified_diff(lines, sorted(again["lines"])))
    compile(text, "textwrap", "exec")
