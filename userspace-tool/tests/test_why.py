# SPDX-License-Identifier: GPL-2.0
"""ptpoolctl why, on simulated pools and on dumps."""

import json
import random
import re
import tempfile
import unittest
from pathlib import Path

from harness import DUMPS, K, M, shell, simulate, tool, view


def burst(count, survivors):
    chance = random.Random(1)
    return ("".join(f"alloc {i} {chance.randint(100, 4000)}\n" for i in range(count)) +
            "".join(f"free {i}\n" for i in range(count) if chance.random() >= survivors))


def why(workload, *options):
    return simulate(workload, "--why", "--no-confirm", *options)["why"]


def why_after_failures(lines, *options):
    output = shell(lines + "why --json\nwhy\n", *options, status=1)[0].split("ptpool> ")
    return json.loads(output[-2].split("\n")[1]), output[-1]


class Why(unittest.TestCase):
    def saved(self, workload, *options):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        simulate(workload, "--name", "net", "--save", folder, "--no-confirm", *options)
        return folder / "net"

    def test_the_parts_add_up_to_the_counters(self):
        workload = burst(2000, 0.1) + "cpu 1\nalloc x 900 atomic\nalloc y 50\nfree y\n"
        for options in [(), ("--classic",), ("--reserve", "256K"), ("--red-zone", "--track")]:
            pool = self.saved(workload, *options)
            result, stats = view("why", "--from", pool), view("stats", "--from", pool)
            parts = result["bytes"]
            self.assertEqual((sum(parts.values()), result["mapped"]), (stats["mapped"],) * 2)
            self.assertEqual(parts["live"] + 8 * result["live_blocks"], stats["in_use"])
            self.assertEqual(parts["cached"], stats["cached"])

    def test_each_byte_of_a_known_pool_is_in_its_part(self):
        result = why("alloc a 60K\nalloc b 60K\nalloc c 1000\nfree a\nfree b\n", "--classic",
                     "--heap-size", "64K", "--reserve", "128K")
        self.assertEqual(result["bytes"], {
            "live": 1000, "headers": 8 + 16, "cached": 0, "reserve": 128 * K,
            "empty_heaps": 64 * K, "pinned": 64 * K - 1024, "damaged": 0})
        self.assertEqual([(heap["blocks"], heap["used"]) for heap in result["pinned_heaps"]],
                         [(1, 1008)])

    def test_a_trim_gives_back_what_why_says(self):
        for survivors in 0, 0.002:
            for options in (), ("--classic",), ("--reserve", "256K"):
                output = shell(burst(1500, survivors) + "why --json\ntrim\n", *options)[0]
                said = re.findall(r'"trimmable": (\d+)', output)
                self.assertEqual(re.findall(r"(\d+) bytes given back", output), said)
                self.assertGreater(int(said[0]), M)

    def test_survivors_are_named_and_the_answer_fits_a_screen(self):
        pool = self.saved(burst(10000, 0.02) + "trim\n")
        result = view("why", "--from", pool)
        self.assertGreater(result["bytes"]["pinned"], 0.8 * result["mapped"])
        actions = {advice["action"] for advice in [result["advice"], *result["more_advice"]]}
        self.assertEqual(actions, {"separate-survivors", "relocate"})
        free = [heap["free"] for heap in result["pinned_heaps"]]
        self.assertEqual(free, sorted(free, reverse=True))
        text = tool("why", "--from", pool)[0]
        self.assertIn(f"heap {result['pinned_heaps'][0]['heap']} (arena 0", text)
        self.assertLessEqual(len(text.splitlines()), 24)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_the_stacks_are_those_of_the_pinned_heaps_only(self):
        pool = self.saved("alloc full 65400\nalloc a 60K\nalloc b 200\nalloc c 60K\nalloc d 3900\n"
                          "free a\nfree c\n", "--classic", "--heap-size", "64K", "--track")
        own = "  ptpool_alloc+0x10/0x20 [ptpool]\n"
        (pool / "leaks_by_heap").write_text(
            f"bytes=65400 blocks=1 heap=0\n{own}  ring_create+0x1/0x9 [drv]\n"
            f"bytes=3900 blocks=1 heap=2\n{own}  flow_add+0x2/0x9 [drv]\n"
            f"bytes=200 blocks=1 heap=1\n{own}  flow_add+0x2/0x9 [drv]\n# end\n")
        [site] = view("why", "--from", pool)["sites"]
        self.assertEqual((site["heaps"], site["blocks"], site["bytes"]), ([2, 1], 2, 4100))
        self.assertIn("2 blocks in 2 of these heaps came from:\n    flow_add+0x2/0x9 [drv]\n\n",
                      tool("why", "--from", pool)[0])

    def test_a_draining_heap_shows_in_every_view(self):
        pool = self.saved(burst(3000, 0.02) + "wait 5\n")
        draining = {heap["heap"] for arena in view("arenas", "--from", pool)["arenas"]
                    for heap in arena["heaps"] if heap["draining"]}
        self.assertTrue(draining)
        self.assertEqual({chunk["heap"] for chunk in view("chunks", "--from", pool)["chunks"]
                          if chunk.get("isolated")}, draining)
        for command, key in ("map", "heaps"), ("why", "pinned_heaps"):
            for heap in view(command, "--from", pool)[key]:
                self.assertEqual(heap["draining"], heap["heap"] in draining)
        for words in ["arenas"], ["map"], ["map", "--svg"], ["why"]:
            self.assertIn("draining", tool(*words, "--from", pool)[0])
        self.assertIn("large, isolated", tool("chunks", "--from", pool)[0])

    def test_the_depot_is_a_kind_of_bin_and_counts_as_cached(self):
        handover = ("cpu 0\n" + "".join(f"alloc {i} 100\n" for i in range(500)) +
                    "cpu 1\n" + "".join(f"free {i}\n" for i in range(500)))
        pool = self.saved("alloc big 20M\n" + handover * 3)
        bins = view("bins", "--from", pool)["bins"]
        self.assertIn(("depot", "0"), [(kind["kind"], kind.get("arena")) for kind in bins])
        self.assertEqual(sum(kind["count"] * kind["min_size"] for kind in bins
                             if kind["kind"] in ("cache", "depot")),
                         view("why", "--from", pool)["bytes"]["cached"])

    def test_an_old_dump_has_the_stacks_of_the_whole_pool(self):
        self.assertIn("3 blocks in the whole pool came from:",
                      tool("why", "--from", DUMPS / "format-1/tracked")[0])

    def test_the_advice_follows_the_largest_part(self):
        tiny = "".join(f"alloc {i} 24\n" for i in range(40000))
        for action, workload, options in [
            ("none", "alloc a 100\n", ()),
            ("none", "", ()),
            ("trim", burst(400, 0), ()),
            ("free-blocks", burst(1000, 1), ()),
            ("none", "alloc a 100\n", ("--reserve", "8M")),
            ("relocate", burst(2000, 0.4), ()),
            ("align-less", "".join(f"alloc {i} 4K align=4K\n" for i in range(200)), ()),
            ("larger-blocks", tiny, ()),
            ("smaller-heaps", "alloc a 100\n", ("--heap-size", "8M")),
        ]:
            self.assertEqual(why(workload, *options)["advice"]["action"], action)

    def test_failures_name_their_setting(self):
        result, text = why_after_failures("alloc a 600K\nalloc b 600K\nalloc b 700K\n",
                                          "--limit", "1M")
        self.assertIn("2 requests failed: the pool was at its limit (1M).", text)
        self.assertEqual([result["failures"][0][key] for key in ("setting", "value", "count")],
                         ["limit", M, 2])
        self.assertEqual(result["advice"]["action"], "raise-limit")

        result, text = why_after_failures("alloc a 1M atomic\n", "--reserve", "64K",
                                          "--fail-atomic-pages")
        self.assertIn("no room in the reserve (64K).", text)
        self.assertEqual(result["advice"]["action"], "raise-reserve")

    def test_a_run_that_the_pool_ends_is_explained_and_saved(self):
        dump = Path(self.enterContext(tempfile.TemporaryDirectory()), "dump")
        command = ["run", "--simulate", "--limit", "1M", "--why", "--save", str(dump), "-"]
        self.assertEqual(tool(*command, stdin=b"alloc a 600K\nfree b\n", status=1)[0], "")
        self.assertFalse(dump.exists())
        output, error = tool(*command, stdin=b"alloc a 600K\nalloc b 600K\n", status=1)
        self.assertIn("-:2: cannot get 614400 bytes", error)
        self.assertIn("1 request failed: the pool was at its limit (1M).", output)
        self.assertEqual(output, tool("why", "--from", dump)[0])

    def test_the_other_failures_and_faults_have_their_advice(self):
        pool = self.saved("alloc a 100\n", "--max-request", "4K")
        stats = (pool / "stats").read_text()
        for counter, action, said in [
            ("failed_too_large", "raise-max-request", "above max_request (4K)"),
            ("failed_backing", "add-memory", "refused a heap"),
            ("failed_injected", "none", "fail_nth"),
            ("fault_double_free", "fix-faults", "dmesg"),
        ]:
            (pool / "stats").write_text(stats.replace(f"\n{counter} 0", f"\n{counter} 3"))
            self.assertEqual(view("why", "--from", pool)["advice"]["action"], action)
            self.assertIn(said, tool("why", "--from", pool)[0])

    def test_a_failure_does_not_hide_a_saving(self):
        result, text = why_after_failures("alloc first 100 atomic\n" + burst(1000, 0.02) + "trim\n",
                                          "--fail-atomic-pages")
        self.assertEqual(result["advice"]["action"], "raise-reserve")
        self.assertIn("What also helps: Call ptpool_relocate()", text)

    def test_every_failure_of_an_older_dump_counts(self):
        pool = self.saved("alloc a 100\n", "--limit", "1M")
        stats = re.sub(r"(recent_|check_).*\n", "", (pool / "stats").read_text())
        (pool / "stats").write_text(stats.replace("failed_limit 0", "failed_limit 3"))
        self.assertEqual(view("why", "--from", pool)["advice"]["action"], "raise-limit")

    def test_damage_that_only_a_check_has_seen_shows_everywhere(self):
        pool = self.saved("alloc a 100\n")
        (pool / "check").write_text("damaged header at 0+0x70\ndamaged\n")
        text = tool("why", "--from", pool, status=1)[0]
        self.assertIn("fails its check: damaged header at 0+0x70.", text)
        self.assertNotIn("dmesg", text)
        result = json.loads(tool("why", "--json", "--from", pool, status=1)[0])
        self.assertEqual((result["damaged"], result["advice"]["action"]), (True, "fix-faults"))
        self.assertRegex(tool("list", "--from", pool)[0], r" 0 +1  default\n")

    def test_a_copy_whose_free_chunks_are_all_isolated_is_whole(self):
        pool = self.saved("alloc a 1M\nfree a\n")
        self.assertEqual((pool / "bins").read_text(), "# end\n")
        (pool / "bins").write_text("")
        self.assertEqual(view("bins", "--from", pool)["bins"], [])
