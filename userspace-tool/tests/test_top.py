# SPDX-License-Identifier: GPL-2.0
"""ptpoolctl top, on a folder whose counters the test moves."""

import json
import os
import pty
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

from harness import SANITIZED, M, tool


class Top(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["PTPOOL_DEBUGFS"] = str(self.root)
        self.addCleanup(os.environ.pop, "PTPOOL_DEBUGFS")
        self.pool("disk", id=1, mapped=M, in_use=512)
        self.pool("net", id=2, mapped=4 * M, in_use=M, limit=8 * M, reserve=M,
                  reserve_free=M // 2, reserve_lowest=M // 10, failed_limit=2, failed_reserve=1)

    def pool(self, name, **counters):
        """There is no other file, so top cannot walk a pool."""
        (self.root / name).mkdir(exist_ok=True)
        new = self.root / name / "new"
        new.write_text("".join(f"{key} {value}\n" for key, value in counters.items()))
        new.rename(new.with_name("stats"))

    def test_the_largest_pool_comes_first_with_its_margin(self):
        lines = tool("top", "--count", "2", "--interval", "0.1")[0].splitlines()
        self.assertEqual(lines[0], "2 pools: 1.0M in use, 5.0M mapped")
        self.assertEqual(lines[2].split(), "net 1.0M 4.0M 8.0M 50% 10% - - 3 0".split())
        self.assertEqual(lines[8].split(), "disk 512 1.0M - - - 0 0.0 0 0".split())

    def test_rates_are_the_change_over_the_time_and_a_new_pool_has_none(self):
        with subprocess.Popen([SANITIZED, "top", "--json", "--interval", "0.2"],
                              stdout=subprocess.PIPE) as top:
            assert top.stdout
            top.stdout.readline()
            self.pool("disk", id=9, mapped=2 * M)
            self.pool("net", id=2, mapped=3 * M, failed_limit=9, failed_reserve=4)
            seen_new = []
            for line in top.stdout:
                sample = json.loads(line)
                net, disk = sample["pools"]
                seen_new += [disk["growth_per_second"]] * (disk["id"] == 9)
                if net["mapped"] == 3 * M:
                    break
            top.terminate()
        self.assertEqual((top.returncode, seen_new[:1] or [None]), (0, [None]))
        self.assertAlmostEqual(net["growth_per_second"] * sample["seconds"], -M, places=2)
        self.assertAlmostEqual(net["failures_per_second"] * sample["seconds"], 10)

    def test_on_a_terminal_it_fits_the_window_and_q_restores_the_keyboard(self):
        for number in range(10, 30):
            self.pool(f"p{number}", id=number, mapped=number)
        child, terminal = pty.fork()
        if not child:
            termios.tcsetwinsize(0, (10, 80))
            os.execve(SANITIZED, ["ptpoolctl", "top"], os.environ | {"TERM": "xterm"})
        screen = b""
        while b"more" not in screen:
            screen += os.read(terminal, 4096)
        self.assertFalse(termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(terminal, b"q")
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertTrue(termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.close(terminal)
        self.assertTrue(screen.startswith(b"\x1b[H\x1b[J22 pools"), screen)
        self.assertIn(b"... and 16 more", screen)
