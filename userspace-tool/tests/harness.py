# SPDX-License-Identifier: GPL-2.0
"""Runs the sanitized ptpoolctl. Nothing here needs the module."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

TOOL_DIR = Path(__file__).resolve().parent.parent
ROOT = TOOL_DIR.parent
BUILD = (TOOL_DIR / os.environ["TOOL_BUILD"]).resolve()
PLAIN = (TOOL_DIR / os.environ["TOOL_PROGRAM"]).resolve()
SANITIZED = BUILD / "ptpoolctl-sanitized"
WORKLOADS = TOOL_DIR / "tests/data/workloads"
DUMPS = TOOL_DIR / "tests/data/dumps"
SANITIZER_STATUS = 99
K = 1024
M = K * K

os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}"


def tool(*args: str | Path, stdin: bytes = b"", status: int = 0) -> tuple[str, str]:
    """Returns standard output and standard error, which must both be UTF-8."""
    # After a fatal error, memory is left to the exit.
    leaks = {"LSAN_OPTIONS": f"detect_leaks={int(status == 0)}"}
    done = subprocess.run([SANITIZED, *args], input=stdin, capture_output=True, timeout=120,
                          env=os.environ | leaks)
    assert done.returncode == status, (done.returncode, done.stderr)
    return done.stdout.decode(), done.stderr.decode()


def summary(workload: bytes, *options: str) -> Any:
    return json.loads(tool("run", "--dry-run", "--json", *options, "-", stdin=workload)[0])


def simulate(workload: str, *options: str | Path) -> Any:
    return json.loads(tool("run", "--simulate", "--json", *options, "-",
                           stdin=workload.encode())[0])


def view(*args: str | Path) -> Any:
    return json.loads(tool(*args, "--json")[0])


def shell(lines: str, *options: str, status: int = 0) -> tuple[str, str]:
    return tool("shell", "--simulate", *options, stdin=lines.encode(), status=status)


def operations(workload: bytes, *options: str) -> list[str]:
    """The operations as the tool understood them."""
    output = tool("run", "--dry-run", "--explain", *options, "-", stdin=workload)[0]
    return output.split("\n\n")[0].splitlines()


def refusal(workload: bytes, *options: str) -> str:
    return tool("run", "--dry-run", *options, "-", stdin=workload, status=1)[1]
