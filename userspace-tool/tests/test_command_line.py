# SPDX-License-Identifier: GPL-2.0
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, SANITIZED, TOOL_DIR, tool


def commands():
    return re.findall(r"^  ([a-z]+) ", tool("--help")[0], re.MULTILINE)


def complete(*words):
    script = ('. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ptpoolctl; '
              'echo "${COMPREPLY[*]}"')
    return subprocess.check_output(["bash", "-c", script, "-", TOOL_DIR / "ptpoolctl.bash",
                                    SANITIZED, *words], text=True).split()


class CommandLine(unittest.TestCase):
    def test_the_version_is_that_of_the_project(self):
        self.assertEqual(tool("--version")[0], "ptpoolctl " + (ROOT / "VERSION").read_text())

    def test_wrong_usage_gets_status_2_and_the_cause(self):
        for args, cause in [
            ("frobnicate", "unknown command 'frobnicate'"),
            ("run", "name a workload file"),
            ("run --offsets --json -", "exclude each other"),
            ("run --dry-run --hold -", "makes no pool"),
            ("run --limit 1X -", "--limit: '1X' has an unknown suffix"),
            ("run --reserve 2M --limit 1M -", "--reserve is above --limit"),
            ("run --limit 100 -", "under one page"),
            ("run --heap-size 4G -", "under 4G"),
            ("shell --max-fast 512", "from 32 to 256"),
            ("shell --name " + "n" * 64, "longer than 63 bytes"),
            ("record --duration soon", "takes seconds"),
            ("record --kmalloc e1000 net", "a pool or a module, not both"),
            ("record --json", "needs --output"),
            ("run --simulate --hold -", "use --save"),
            ("run --cpus 2 -", "--cpus needs --simulate"),
            ("run --reserve 1.5M --limit 1535.0K -", "--reserve is above --limit"),
            ("run --fail-atomic-pages -", "needs --simulate"),
            ("set net", "give --reserve, --limit or both"),
            ("set --limit 1X", "--limit: '1X' has an unknown suffix"),
            ("trim one two", "Too many arguments"),
            ("top --interval 0.01", "0.1 or more"),
            ("diff old", "name two folders"),
            ("diff old new pool extra", "Too many arguments"),
            ("list extra", "Too many arguments"),
        ]:
            with self.subTest(args):
                self.assertIn(cause, tool(*args.split(), status=2)[1])

    def test_a_wrong_argument_is_quoted_as_text(self):
        for command in commands():
            for word in "--\x1b[2J", "-\x1b", "--\x9b\udcff", "--s=\x1b", "--help=\x1b":
                with self.subTest((command, word)):
                    error = tool(command, word, status=2)[1]
                    self.assertTrue(error.replace("\n", "").isprintable(), error)
        self.assertIn("option '--\\x1b[2Jé'\n", tool("run", "--\x1b[2Jé", status=2)[1])

    def test_a_file_that_cannot_be_read_is_named(self):
        self.assertIn("cannot open /no/such: No such", tool("run", "/no/such", status=1)[1])
        self.assertIn("is a directory", tool("run", ROOT, status=1)[1])

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([SANITIZED, "--version"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)

    def test_the_manuals_have_every_command_and_option(self):
        page = (TOOL_DIR / "ptpoolctl.1").read_text().replace("\\-", "-")
        guide = (ROOT / "docs/ptpoolctl.md").read_text()
        self.assertIn("stress", commands())
        for command in commands():
            options = set(re.findall(r"--[a-z-]+", tool(command, "--help")[0]))
            for word in {command} | options - {"--usage"}:
                self.assertIn(word, page)
                self.assertIn(word, guide)

    def test_bash_completes_commands_options_and_states(self):
        self.assertEqual(complete("ch"), ["chunks", "check"])
        self.assertEqual(complete("run", "--h"), ["--hold", "--heap-size", "--help"])
        self.assertEqual(complete("di") + complete("diff", "--j"), ["diff", "--json"])
        self.assertEqual(complete("record", "--k"), ["--kmalloc"])
        self.assertEqual(complete("chunks", "--state", "u"), ["used", "unsorted"])
        self.assertEqual(complete("chunks", "--state", "=", "used,t"), ["used,top"])

    def test_uninstall_removes_what_install_put_there(self):
        with tempfile.TemporaryDirectory(suffix=" stage") as stage:
            def make(target):
                subprocess.run(["make", "-s", "-C", TOOL_DIR, target, f"DESTDIR={stage}",
                                "PREFIX=/usr"], check=True, capture_output=True)
                return sorted(str(path.relative_to(stage)) for path in Path(stage).rglob("*")
                              if path.is_file())

            self.assertEqual(make("install"), [
                "usr/bin/ptpoolctl", "usr/share/bash-completion/completions/ptpoolctl",
                "usr/share/man/man1/ptpoolctl.1"])
            self.assertEqual(make("uninstall"), [])
