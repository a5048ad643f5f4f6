"""perf-export beside samply, which tools/install-viewers has. samply reads only files."""

import os
import shutil
from collections.abc import Iterator

from .workshop import Race

RECORDINGS = ("cxx_fp", "cxx_dwarf", "rust_fp", "cpython_fp", "chains")

INPUTS = {f"{name}_saved": f"perf-cat {{{name}}} -o $OUT" for name in RECORDINGS}


def races() -> Iterator[Race]:
    samply = shutil.which(f"{os.environ.get('PERF_VIEWERS')}/bin/samply") or shutil.which("samply")
    for name in RECORDINGS:
        recording = f"{{{name}_saved}}"
        for output in ("out.json", "out.json.gz") if samply else ():
            yield Race("export", f"perf-export --no-inline {recording} -o {output}",
                       f"{samply} import -s -n {recording} -o {output}", 2)
        yield Race("export", f"perf-export {recording} -o out.pb.gz", f"perf-fold {recording}")
