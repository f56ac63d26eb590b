# SPDX-License-Identifier: GPL-2.0
"""What the README and docs/ show of the tool, as far as it needs no kernel."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PLAIN, ROOT, shell, tool, view
from sessions import PAGES, replay

# It calls mtrace() early, as the manual says.
APP = """#include <mcheck.h>
#include <stdlib.h>
int main(void) { mtrace(); free(realloc(malloc(100), 5000)); return 0; }
"""


def snippet(page, text):
    return subprocess.check_output([ROOT / "testing/snippet", ROOT / page, text], text=True)


class Manual(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.tmp = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_session_gives_the_output_that_is_shown(self):
        for page in PAGES:
            with self.subTest(f"{page.name}; 'make -C userspace-tool docs' renews it"):
                self.assertEqual(page.read_text(), replay(page.read_text()))

    def test_the_tutorial_is_the_same_with_pauses(self):
        """The pauses of a session add up to more than the seconds after which a pool is idle."""
        page = (ROOT / "docs/tutorial.md").read_text()
        self.assertEqual(page, replay(page, pause=0.6))

    def test_the_workload_and_its_misspelling(self):
        workload = snippet("docs/workloads.md", "alloc ring")
        self.assertIn("9000 bytes as expected", shell(workload, "--reserve", "64K")[0])
        (self.tmp / "traffic.txt").write_text("\n" * 5 + workload.replace("free packet",
                                                                          "free pakcet"))
        error = tool("run", "--simulate", self.tmp / "traffic.txt", status=1)[1]
        self.assertEqual(error, f"{self.tmp}/" + snippet("docs/workloads.md", "pakcet"))

    def test_the_way_to_make_an_mtrace_log(self):
        subprocess.run(["cc", "-fno-builtin", "-xc", "-", "-o", self.tmp / "app"], input=APP,
                       text=True, check=True)
        output = subprocess.check_output(
            ["sh", "-ec", snippet("docs/workloads.md", "MALLOC_TRACE")], cwd=self.tmp, text=True,
            env=os.environ | {"PATH": f"{PLAIN.parent}:{os.environ['PATH']}"})
        self.assertIn("3 (1 alloc, 1 realloc, 1 free)", output)

    def test_the_sample_dumps_have_the_fields_of_real_ones_and_are_read(self):
        shell(f"alloc a 100\nsave -o {self.tmp}/dump\n", "--name", "net", "--track")
        pool = self.tmp / "dump/net"
        [real] = view("arenas", "--from", pool)["arenas"][:1]
        for name, text in [("arenas", "arena reserve"), ("bins", "unsorted arena"),
                           ("chunks", "0x50 cache"), ("leaks", "bytes=12288")]:
            (pool / name).write_text(snippet("docs/debugfs.md", text) + "# end\n")
        shown = view("arenas", "--from", pool)["arenas"][0]
        self.assertEqual((list(shown), list(shown["heaps"][0])),
                         (list(real), list(real["heaps"][0])))
        self.assertEqual([kind["kind"] for kind in view("bins", "--from", pool)["bins"]],
                         "cache depot fast unsorted small large top".split())
        self.assertTrue(view("chunks", "--from", pool)["chunks"][-1]["isolated"])
        self.assertEqual(view("leaks", "--from", pool)["sites"][0]["blocks"], 3)
