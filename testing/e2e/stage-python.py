# SPDX-License-Identifier: GPL-2.0
"""Usage: stage-python.py SCRIPT DIR. Copies this Python to DIR, with what SCRIPT imports."""

import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

# Imports the script without running its main(), and lists the files that this took.
PROBE = """
import sys
exec(open(sys.argv[1]).read(), {"__name__": "probe"})
for module in sys.modules.values():
    print(getattr(module, "__file__", None) or "")
"""


def main() -> None:
    script, home = sys.argv[1], Path(sys.argv[2])
    loaded = subprocess.check_output([sys.executable, "-IS", "-c", PROBE, script], text=True)
    for source in map(Path, loaded.split()):
        target = home / source.relative_to(sys.base_prefix)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".py":
            py_compile.compile(str(source), f"{target}c", doraise=True)
        else:
            # The guest gets the shared libraries of what is executable.
            Path(shutil.copy(source, target)).chmod(0o755)
    (home / "bin").mkdir(exist_ok=True)
    shutil.copy(sys.executable, home / "bin/python3")


if __name__ == "__main__":
    main()
