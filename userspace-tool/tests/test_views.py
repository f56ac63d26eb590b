# SPDX-License-Identifier: GPL-2.0
"""The commands that look, on saved dumps."""

import contextlib
import json
import os
import pty
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from harness import SANITIZED, tool

SVG = "{http://www.w3.org/2000/svg}"

# With lines, keys and fields that a later module might add.
DUMP = {
    "stats": "id 3\nflags classic,track\nlimit 0\nmapped 8192\nin_use 1024\ncached 80\n"
             "free 7056\npeak_mapped 12288\nfailed_limit 2\nfailed_later 1\nfault_link 4\n"
             "format 2\n",
    "arenas": "arena 0 node=0 cpus=1 heaps=1 mapped=4096 used=1104 free=2976 later=x\n"
              "heap 1 arena=0 size=4096 empty=0\nlater 1 2\n"
              "arena reserve node=-1 cpus= heaps=1 mapped=4096 used=0 free=4080\n"
              "heap 0 arena=reserve size=4096 empty=1\n",
    "bins": "cache 0x50 cpu=1 count=1: 1+0x200\n"
            "unsorted arena=0 count=1: 1+0x250(0x1b0)\n"
            "small 0x200 arena=0 count=70: 2+0x9a0 2+0xbc0 ... 68 more\n"
            "later 0x10 count=1: 0+0x0\n"
            "large 0x1000-0x11f0 arena=0 count=1: 2+0xa000(0x11a0) ... damaged\n",
    "chunks": "1+0x0 0x200 used\n1+0x200 0x50 cache\n1+0x250 0x1b0 unsorted later=1\n"
              "1+0x400 0x200 used\n1+0x600 0x9f0 top\nlater\n0+0x0 0xff0 top\n",
    "check": "ok\n",
    "leaks_by_heap": "bytes=1024 blocks=2 heap=1\n  rx_refill+0x3c/0x90 [drv]\n",
    "leaks": "bytes=1024 blocks=2\n  rx_refill+0x3c/0x90 [drv]\n  rx_poll+0x118/0x200 [drv]\n",
}


class Views(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["PTPOOL_DEBUGFS"] = str(self.root)
        self.addCleanup(os.environ.pop, "PTPOOL_DEBUGFS")
        self.save("net")

    def save(self, pool, **changes):
        (self.root / pool).mkdir(exist_ok=True)
        for name, text in (DUMP | changes).items():
            mark = "# end\n" if text and name not in ("stats", "check") else ""
            (self.root / pool / name).write_text(text + mark)

    def json(self, *args, status=0):
        return json.loads(tool(*args, "--json", status=status)[0])

    def on_terminal(self, *args, **environment):
        master, slave = pty.openpty()
        subprocess.run([SANITIZED, *args], stdout=slave, check=True,
                       env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment)
        os.close(slave)
        output = b""
        with open(master, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while piece := terminal.read(4096):
                output += piece
        return output

    def test_list_sums_failures_and_faults(self):
        self.save("net-10")
        self.save("net-2")
        rows = [line.split() for line in tool("list")[0].splitlines()]
        self.assertEqual(rows[1], "net 8.0K 1.0K 80 6.9K 12.0K - 3 4 classic,track".split())
        self.assertEqual([pool["pool"] for pool in self.json("list")["pools"]],
                         ["net", "net-2", "net-10"])

    def test_a_pool_may_go_unnamed_only_if_it_is_alone(self):
        self.assertEqual(self.json("stats")["pool"], "net")
        self.save("disk")
        self.assertIn("name one of the pools: disk, net", tool("stats", status=1)[1])
        self.assertIn("no pool '../net'; there are: disk", tool("stats", "../net", status=1)[1])

    def test_stats_keep_their_types(self):
        stats = self.json("stats")
        self.assertEqual((stats["peak_mapped"], stats["flags"]), (12288, "classic,track"))
        self.assertRegex(tool("stats")[0], r"\npeak_mapped +12288 +12.0K\n")

    def test_arenas_hold_their_heaps(self):
        first, reserve = self.json("arenas")["arenas"]
        self.assertEqual((first["arena"], first["cpus"], first["used"]), ("0", "1", 1104))
        self.assertEqual(reserve["node"], -1)
        self.assertEqual(reserve["heaps"],
                         [{"heap": 0, "arena": "reserve", "size": 4096, "empty": True,
                           "draining": False}])
        self.assertRegex(tool("arenas")[0], r"\n0 +reserve +4.0K +empty\n")

    def test_bins_say_what_is_cut_short_or_damaged(self):
        cache, unsorted, small, large = self.json("bins")["bins"]
        self.assertEqual(cache, {
            "kind": "cache", "min_size": 0x50, "max_size": 0x50, "cpu": 1, "count": 1,
            "chunks": [{"heap": 1, "offset": 0x200, "size": 0x50}],
            "truncated": False, "damaged": False})
        self.assertEqual(unsorted["chunks"], [{"heap": 1, "offset": 0x250, "size": 0x1b0}])
        self.assertEqual((small["count"], len(small["chunks"]), small["truncated"]), (70, 2, True))
        self.assertEqual((large["max_size"], large["damaged"]), (0x11f0, True))
        self.assertEqual(tool("bins")[0], DUMP["bins"])

    def test_chunks_are_filtered_by_state_and_size(self):
        def sizes(*options):
            return [chunk["size"] for chunk in self.json("chunks", *options)["chunks"]]

        self.assertEqual(len(sizes()), 6)
        self.assertEqual(sizes("--state", "free"), [0x1b0, 0x9f0, 0xff0])
        self.assertEqual(sizes("--state", "Used,cache"), [0x200, 0x50, 0x200])
        self.assertEqual(sizes("--min-size", "0x1b0", "--max-size", "512"), [0x200, 0x1b0, 0x200])
        self.assertEqual(sizes("--state", "damaged"), [])
        self.assertTrue(tool("chunks", "--state=used")[0].endswith("2 chunks, 1024 bytes\n"))
        self.assertIn("'busy' is none of", tool("chunks", "--state=busy", status=2)[1])

    def test_check_fails_on_damage(self):
        self.assertEqual(self.json("check"), {"pool": "net", "problems": [], "ok": True})
        self.save("net", check="damaged link at 0+0x1a0\ndamaged\n")
        self.assertEqual(self.json("check", status=1)["problems"], ["damaged link at 0+0x1a0"])
        self.assertIn("0+0x1a0", tool("check", status=1)[0])

    def test_leaks_need_a_tracking_pool(self):
        self.assertEqual(self.json("leaks")["sites"], [{
            "bytes": 1024, "blocks": 2,
            "stack": ["rx_refill+0x3c/0x90 [drv]", "rx_poll+0x118/0x200 [drv]"]}])
        self.assertIn("1024 bytes in 2 blocks\n  rx_refill", tool("leaks")[0])
        self.save("net", stats="flags default\nformat 2\n", leaks="# off\n")
        self.assertIn("PTPOOL_TRACK", tool("leaks", status=1)[1])

    def test_the_map_draws_each_chunk_in_its_place(self):
        lines = tool("map")[0].splitlines()
        self.assertEqual(lines[0], "heap 1, arena 0: 4.0K, 25% used")
        self.assertEqual(lines[1].split(), ["0x0", "#" * 32 + "c" * 5 + "." * 27])
        self.assertEqual(lines[2].split(), ["0x400", "#" * 32 + "_" * 32])
        totals = self.json("map")
        self.assertEqual((totals["size"], totals["free"], totals["largest_free"]),
                         (8192, 7056, 0xff0))

    def test_a_small_block_shows_in_the_map_of_a_large_heap(self):
        self.save("net", chunks="1+0x0 0x4000000 large\n1+0x4000000 0x20 used\n"
                                "1+0x4000020 0x3ffffd0 top\n")
        rows = [line.split()[1] for line in tool("map")[0].splitlines()[1:17]]
        self.assertEqual("".join(rows), "." * 512 + ":" + "_" * 511)

    def test_areas_in_the_svg_are_true_to_the_bytes(self):
        picture = ElementTree.fromstring(tool("map", "--svg")[0])
        areas: Counter[str] = Counter()
        for rect in picture.iter(SVG + "rect"):
            if rect.attrib["height"] == "18":
                areas[rect.attrib["fill"]] += int(rect.attrib["width"]) * 16 // 3
        self.assertEqual(sorted(areas.values()), [0x50, 0x1b0, 0x400, 0x9f0 + 0xff0])
        self.assertIn("used 1.0K", [text.text for text in picture.iter(SVG + "text")])

    def test_a_pool_without_heaps_can_be_shown(self):
        self.save("net", stats="heaps 0\nformat 2\n", arenas="", bins="", chunks="", leaks="")
        self.assertEqual(self.json("map")["heaps"], [])
        self.assertIn("0 heaps", tool("map")[0])
        self.assertIn("every bin is empty", tool("bins")[0])
        ElementTree.fromstring(tool("map", "--svg")[0])

    def test_any_name_leaves_json_and_svg_valid_and_the_terminal_alone(self):
        name = os.fsdecode(b"<a b='\"&\\>\xff\x1b[2J\x7f\xc2\x9b\xef\xbf\xbf\xc3\xa9")
        shown = "<a b='\"&\\>\\xff\\x1b[2J\\x7f\\xc2\\x9b\\xef\\xbf\\xbfé"
        self.save(name, stats=DUMP["stats"].replace("fault_link", "fault_foreign"))
        for command in ["stats", "arenas", "bins", "chunks", "leaks", "check", "map", "why"]:
            output = tool(command, name, "--json")[0]
            self.assertNotRegex(output, "[\x1b\x7f\x9b]")
            self.assertEqual(json.loads(output)["pool"], name.replace("\udcff", "\ufffd"))
        picture = ElementTree.fromstring(tool("map", "--svg", name)[0])
        self.assertEqual(picture.findtext(SVG + "title"), f"The heaps of pool {shown}")
        self.assertIn(shown, tool("list")[0])
        self.assertIn(shown, tool("top", "--count", "1")[0])
        self.assertIn(shown, tool("why", name)[0])
        self.assertIn(shown, tool("stats", shown)[0])

    def test_colour_needs_a_terminal_and_yields_to_no_color(self):
        for command in ["bins", "chunks", "map"]:
            self.assertIn(b"\x1b[", self.on_terminal(command))
            self.assertNotIn(b"\x1b", self.on_terminal(command, NO_COLOR="1"))
            self.assertNotIn(b"\x1b", self.on_terminal(command, "--json"))
            self.assertNotIn("\x1b", tool(command)[0])
