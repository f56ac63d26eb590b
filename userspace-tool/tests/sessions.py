# SPDX-License-Identifier: GPL-2.0
"""The sessions that the manual shows. Run this file to write their output into the pages again.

A block marked "console" has commands after "$ ", the shell's lines after its prompt, and output.
A block without a "$ " goes on with the session before it.
"""

import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PLAIN, ROOT

PROMPT = "ptpool> "
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```)", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run(command: str, typed: list[str], folder: str, pause: float) -> str:
    path = f"{PLAIN.parent}:{os.environ['PATH']}"
    with subprocess.Popen(["sh", "-c", command], cwd=folder, env=os.environ | {"PATH": path},
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, bufsize=1) as process:
        assert process.stdin
        for line in typed:
            time.sleep(pause)
            process.stdin.write(line + "\n")
        output = process.communicate()[0]
    assert process.returncode == 0, (command, output)
    return output


def replay(page: str, pause: float = 0) -> str:
    """Returns the page with the output that its sessions give now."""
    blocks = BLOCK.findall(page)
    transcript = ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        Path(folder, "userspace-tool").mkdir()
        Path(folder, "userspace-tool/ptpoolctl").symlink_to(PLAIN)
        for session in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]:
            command = session.split("\n")[0]
            typed = re.findall(f"^{PROMPT}(.*)", session, re.MULTILINE)
            transcript += f"$ {command}\n" + run(command, typed, folder, pause)

    start = re.compile(rf"^(?=\$ |{PROMPT})", re.MULTILINE)
    steps = iter(start.split(transcript)[1:])
    return BLOCK.sub(lambda block: "".join(next(steps) for _ in start.findall(block[0])), page)


def draw_map() -> str:
    """A pool after some churn on two CPUs, and after most of its blocks have been freed."""
    chance, live, lines = random.Random(5), set[int](), []
    for step in range(4000):
        block = chance.randrange(900)
        lines += [f"cpu {step // 200 % 2}"] * (step % 200 == 0)
        lines.append(f"free {block}" if block in live else
                     f"alloc {block} {int(2 ** chance.uniform(5, 14))}")
        live ^= {block}
    lines += [f"free {block}" for block in sorted(live) if block % 3 == 0]
    lines += ["alloc frame 150K atomic"]
    with tempfile.TemporaryDirectory() as folder:
        run("ptpoolctl run --simulate --name example --reserve 256K --no-confirm --save dump -",
            lines, folder, 0)
        return run("ptpoolctl map --svg --from dump", [], folder, 0)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(replay(path.read_text()))
    (ROOT / "docs/map.svg").write_text(draw_map())
