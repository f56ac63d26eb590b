# SPDX-License-Identifier: GPL-2.0
"""Builds and runs the programs that need no guest."""
import os
import subprocess

from plan import BUILD, ROOT


def make(*programs: str) -> None:
    subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "-C", ROOT / "testing/bench/native",
                    f"BUILD={BUILD / 'bin'}", *programs], check=True)


def call(command: list[object], environment: dict[str, str] | None = None) -> str:
    return subprocess.check_output([*map(str, command)], text=True,
                                   env={"PATH": os.environ["PATH"], **(environment or {})})
