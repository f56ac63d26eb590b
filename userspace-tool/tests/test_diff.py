# SPDX-License-Identifier: GPL-2.0
"""ptpoolctl diff."""

import random
import shutil
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from harness import DUMPS, shell, simulate, tool, view

RELEASED = DUMPS / "format-1"


def rows(entries, key):
    return [(row[key], row["old_blocks"], row["new_blocks"], row["growth"]) for row in entries]


class Diff(unittest.TestCase):
    def setUp(self):
        self.tmp = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.old, self.new = self.tmp / "old", self.tmp / "new"

    def save(self, folder, sizes, *options, name="net"):
        simulate("".join(f"alloc {i} {size}\n" for i, size in enumerate(sizes)), "--classic",
                 "--heap-size", "1M", "--name", name, "--no-confirm", "--save", folder, *options)

    def test_a_leak_stands_out_from_the_churn_of_a_pool_that_is_not_tracked(self):
        churn = "".join(f"alloc c{i} {100 + i * 37}\n" for i in range(60))
        churn += "".join(f"free c{i}\n" for i in range(60))
        leak = "".join(f"alloc l{i} 72\n" for i in range(30))
        output = shell(f"alloc a 72\nalloc b 5000\nsave -o {self.old}\n{leak}{churn}free b\n"
                       f"save -o {self.new}\ndiff {self.old} {self.new}\n", "--name", "net")[0]
        self.assertRegex(output, r"live blocks +2 +31 +\+29\nin use .* -2\.\dK\n")
        self.assertRegex(output, r"GROWTH\n +80 \(0x50\) +1 +31 +\+2.3K\n\Z")
        self.assertNotIn("sites", view("diff", self.old, self.new)["pools"][0])

    def test_every_size_that_grew_is_listed_and_the_most_growth_comes_first(self):
        chance = random.Random(1)
        old, new = (Counter(16 * chance.randrange(2, 80) for _ in range(400)) for _ in range(2))
        self.save(self.old, [size - 8 for size in old.elements()])
        self.save(self.new, [size - 8 for size in new.elements()])
        [pool] = view("diff", self.old, self.new)["pools"]
        wanted = [(size, old[size], new[size], size * more) for size, more in (new - old).items()]
        got = rows(pool["sizes"], "size")
        self.assertCountEqual(got, wanted)
        self.assertEqual(got, sorted(got, key=lambda row: -row[3]))
        self.assertEqual(pool["new"]["in_use"], sum(new.elements()))
        self.assertIn(f"\n{len(wanted) - 20} more sizes grew", tool("diff", self.old, self.new)[0])

    def test_a_tracked_pool_names_the_stacks_that_grew(self):
        rx, tx, gone = "  rx+0x1 [drv]\n  poll+0x2\n", "  rx+0x1 [drv]\n  tx\x1b+0x3\n", "  up\n"
        for folder, sites in [(self.old, [(100, 1, rx), (900, 9, gone)]),
                              (self.new, [(300, 3, rx), (200, 2, rx), (50, 1, tx), (9, 1, gone)])]:
            self.save(folder, [100], "--track")
            (folder / "net/leaks").write_text("".join(
                f"bytes={size} blocks={n}\n{stack}" for size, n, stack in sites) + "# end\n")
        self.assertEqual(rows(view("diff", self.old, self.new)["pools"][0]["sites"], "stack"),
                         [(["rx+0x1 [drv]", "poll+0x2"], 1, 5, 400),
                          (["rx+0x1 [drv]", "tx\x1b+0x3"], 0, 1, 50)])
        output = tool("diff", self.old, self.new)[0]
        self.assertIn(f"+400, from 1 to 5 blocks, allocated by:\n{rx}", output)
        self.assertIn("tx\\x1b+0x3", output)

    def test_stacks_need_both_dumps_to_be_tracked(self):
        self.save(self.old, [100])
        self.save(self.new, [100], "--track")
        for folders in (self.old, self.new), (self.new, self.old):
            self.assertNotIn("sites", view("diff", *folders)["pools"][0])

    def test_a_dump_of_an_earlier_release_has_not_grown_against_itself(self):
        pools = view("diff", RELEASED, RELEASED)["pools"]
        self.assertEqual([(pool["pool"], pool["sizes"], pool.get("sites")) for pool in pools], [
            ("classic", [], None), ("default", [], None), ("idle", [], None), ("tracked", [], [])])
        self.assertIn("\nNo size has grown.\n\nNo stack has grown.\n",
                      tool("diff", RELEASED, RELEASED, "tracked")[0])

    def test_pools_are_paired_by_name_unless_each_folder_has_one(self):
        self.save(self.new, [100], name="idle")
        output, error = tool("diff", RELEASED, self.new)
        self.assertRegex(output, r"\APool idle .*\nlive blocks +0 +1 ")
        self.assertIn(f"'classic' is only in {RELEASED}", error)
        self.save(self.old, [100])
        self.assertIn("comparing the pool 'net' with 'idle'", tool("diff", self.old, self.new)[1])
        self.assertIn("no pool in common", tool("diff", RELEASED, self.old, status=1)[1])
        self.assertIn("no pool 'net'", tool("diff", self.old, self.new, "net", status=1)[1])

    def test_a_missing_cut_or_damaged_dump_is_not_taken_for_freed_blocks(self):
        self.save(self.old, [100, 200])
        self.assertIn(f"{self.new} is not a folder", tool("diff", self.old, self.new, status=1)[1])
        chunks = shutil.copytree(self.old, self.new) / "net/chunks"
        whole = chunks.read_text()
        chunks.write_text(whole.replace("0xd0 used", "0xd0 damaged"))
        self.assertRegex(tool("diff", self.old, self.new)[0], r"\ndamaged +0 +208 +\+208\n")
        chunks.write_text(whole.splitlines()[0])
        self.assertIn(f"{chunks} is cut short", tool("diff", self.old, self.new, status=1)[1])
