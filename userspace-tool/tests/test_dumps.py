# SPDX-License-Identifier: GPL-2.0
"""Saved dumps: those of release 0.1.0, new ones, and copies that were cut short."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import DUMPS, shell, simulate, tool, view

RELEASED = DUMPS / "format-1"
READERS = {"stats": "stats", "arenas": "arenas", "bins": "bins", "chunks": "map",
           "leaks": "leaks", "check": "check"}
WORKLOAD = ("".join(f"alloc {i} {200 + 900 * i}\n" for i in range(12)) +
            "".join(f"free {i}\n" for i in range(0, 12, 2)))


def holds(now, released):
    """Whether a JSON value has all that the release printed. It may have more keys."""
    if isinstance(released, dict):
        return all(key in now and holds(now[key], value) for key, value in released.items())
    if isinstance(released, list):
        return len(now) == len(released) and all(map(holds, now, released))
    return type(now) is type(released) and now == released


class Dumps(unittest.TestCase):
    def setUp(self):
        self.tmp = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, *options):
        simulate(WORKLOAD, "--name", "net", "--save", self.tmp / "dump", "--no-confirm", *options)
        return self.tmp / "dump"

    def assert_cuts_are_noticed(self, pool, names):
        for name in names:
            path = pool / name
            whole = path.read_bytes()
            ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")][:-1]
            if name == "stats":
                ends = ends[:30]
            for length in {0, len(whole) // 2, *ends[:1], *ends[-1:], *ends[3::9]}:
                with self.subTest(f"{path} cut at {length}"):
                    path.write_bytes(whole[:length])
                    output, error = tool(READERS[name], "--from", pool, status=1)
                    self.assertIn(f"{path} is cut short: ", error)
                    self.assertEqual(output, "")
            path.write_bytes(whole)

    def test_dumps_of_the_last_release_give_what_it_printed(self):
        for key, released in json.loads((DUMPS / "format-1.json").read_text()).items():
            pool, command = key.split(".")
            self.assertTrue(holds(view(command, pool, "--from", RELEASED), released), key)

    def test_from_takes_what_the_variable_takes_and_overrides_it(self):
        expected = view("map", "default", "--from", RELEASED)
        self.assertEqual(view("map", "--from", f"{RELEASED}/default/"), expected)
        os.environ["PTPOOL_DEBUGFS"] = str(RELEASED)
        self.addCleanup(os.environ.pop, "PTPOOL_DEBUGFS")
        self.assertEqual(view("map", "default"), expected)
        self.assertEqual(view("list", "--from", self.saved())["pools"][0]["pool"], "net")

    def test_a_wrong_folder_or_a_missing_file_is_named(self):
        self.assertIn("holds no dump", tool("why", "--from", self.tmp, status=1)[1])
        self.assertIn("not name a folder", tool("why", "--from", __file__, status=1)[1])
        (self.saved() / "net/chunks").unlink()
        self.assertIn("net/chunks: No such file",
                      tool("why", "--from", self.tmp / "dump", status=1)[1])

    def test_a_fifo_or_a_device_in_a_dump_is_refused(self):
        pool = self.saved("--track") / "net"
        for name, command in READERS.items():
            whole = (pool / name).read_bytes()
            for make in os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path):
                (pool / name).unlink()
                make(pool / name)
                self.assertIn(f"net/{name}: it is not a regular file",
                              tool(command, "--from", pool.parent, status=1)[1])
                (os.rmdir if make is os.mkdir else os.unlink)(pool / name)
                (pool / name).write_bytes(whole)

    def test_control_characters_in_a_dump_stay_text(self):
        escape = "\x1b[2J\x9b"
        pool = (self.saved("--track") / "net").rename(self.tmp / f"dump/{escape}")
        for name, old, new in [("stats", "flags ", f"{escape} {escape}\nflags {escape},"),
                               ("arenas", "arena 0", f"arena {escape}"),
                               ("arenas", "arena=0", f"arena={escape}"),
                               ("arenas", "cpus=", f"cpus={escape}"),
                               ("bins", " count=", f" {escape}={escape} count="),
                               ("bins", "arena=0", f"arena={escape}"),
                               ("leaks", "# end", f"  {escape}\n# end"),
                               ("leaks_by_heap", "# end", f"  {escape}\n# end"),
                               ("check", "ok", f"{escape}\nok")]:
            text = (pool / name).read_text()
            self.assertIn(old, text)
            (pool / name).write_text(text.replace(old, new))
        for command in ["list", "why", "chunks", "map --svg", *READERS.values()]:
            for options in [[], ["--json"]][:1 if "svg" in command else 2]:
                with self.subTest((command, options)):
                    output = tool(*command.split(), *options, "--from", pool)[0]
                    self.assertNotRegex(output, "[\x1b\x9b]")

    def test_a_new_dump_that_is_cut_short_is_refused(self):
        self.assert_cuts_are_noticed(self.saved("--track") / "net", READERS)

    def test_an_old_dump_that_is_cut_short_is_refused(self):
        shutil.copytree(RELEASED, self.tmp / "old")
        self.assert_cuts_are_noticed(self.tmp / "old/default",
                                     ["stats", "arenas", "bins", "chunks"])
        self.assert_cuts_are_noticed(self.tmp / "old/classic", ["arenas", "chunks"])
        leaks = self.tmp / "old/tracked/leaks"
        leaks.write_text(leaks.read_text().split("bytes=2500")[0])
        self.assertIn("3 of 4 live blocks", tool("leaks", "--from", leaks.parent, status=1)[1])

    def test_an_old_dump_of_a_busy_pool_is_not_taken_for_a_cut_one(self):
        pool = shutil.copytree(RELEASED / "classic", self.tmp / "busy")
        for name, line in [("chunks", "1+0x1110 0x1a0 used\n"),
                           ("bins", "small 0x340 arena=0 count=1: 1+0xbc0\n")]:
            (pool / name).write_text((pool / name).read_text().replace(line, ""))
        self.assertEqual(view("chunks", "--from", pool)["count"], 40)
        self.assertEqual(len(view("bins", "--from", pool)["bins"]), 6)

    def test_a_dump_that_an_editor_saved_again_reads_the_same(self):
        pool = self.saved("--track") / "net"
        expected = [view(command, "--from", pool) for command in ("why", "bins", "leaks", "check")]
        for path in pool.iterdir():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
        self.assertEqual([view(command, "--from", pool)
                          for command in ("why", "bins", "leaks", "check")], expected)

    def test_a_saved_pool_shows_what_the_live_one_did(self):
        commands = ["why", "stats", "arenas", "bins", "chunks", "map", "leaks", "check"]
        output = shell(WORKLOAD + f"save -o '{self.tmp}/a b'\n" +
                       "".join(f"{command} --json\n" for command in commands), "--track")[0]
        live = [json.loads(part.split("\n", 1)[1]) for part in output.split("ptpool> ")[-8:]]
        self.assertEqual([view(command, "--from", self.tmp / "a b") for command in commands], live)

    def test_save_overwrites_nothing_and_leaves_nothing_when_it_fails(self):
        os.environ["PTPOOL_DEBUGFS"] = str(self.saved())
        self.addCleanup(os.environ.pop, "PTPOOL_DEBUGFS")
        self.assertIn("exists already", tool("save", "-o", self.tmp / "dump", status=1)[1])
        self.assertIn("No such file", tool("save", "-o", self.tmp / "no/such", status=1)[1])
        (self.tmp / "dump/net/check").unlink()
        self.assertIn("net/check", tool("save", "-o", self.tmp / "second", status=1)[1])
        self.assertEqual(os.listdir(self.tmp), ["dump"])

    def test_save_takes_one_pool_or_all_and_those_of_the_last_release(self):
        os.environ["PTPOOL_DEBUGFS"] = str(RELEASED)
        self.addCleanup(os.environ.pop, "PTPOOL_DEBUGFS")
        tool("save", "-o", self.tmp / "all")
        tool("save", "idle", "-o", self.tmp / "one")
        self.assertEqual(view("list", "--from", self.tmp / "all"), view("list"))
        self.assertEqual(view("why", "--from", self.tmp / "one"), view("why", "idle"))
