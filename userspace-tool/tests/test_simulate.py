# SPDX-License-Identifier: GPL-2.0
"""run and shell on a simulated pool, and the advice that a replay gives."""

import gzip
import os
import random
import re
import subprocess
import tempfile
import unittest
from unittest import mock

from harness import DUMPS, PLAIN, ROOT, K, M, refusal, shell, simulate, summary, tool

RECORDED = ROOT / "testing/e2e/placement/recorded"
BEFORE = "# {} bytes were in use before the recording began, and are not in it\n"


def traffic(steps):
    chance, lines = random.Random(7), []
    live: set[int] = set()
    for step in range(steps):
        block, size = chance.randrange(150), int(chance.random() ** 3 * 100000)
        if step % 250 == 0:
            lines.append(f"cpu {step // 250 % 4}")
        lines.append(f"free {block}" if block in live else
                     f"alloc {block} {size}" + (" atomic" if block % 3 else ""))
        live ^= {block}
    return "\n".join(lines) + "\n"


def with_advice(result):
    return "--reserve", str(result["recommended_reserve"]), \
        "--limit", str(result["recommended_limit"])


class Simulation(unittest.TestCase):
    def test_a_classic_pool_has_the_offsets_of_glibc(self):
        workloads = sorted(RECORDED.glob("*.txt"))
        self.assertTrue(workloads)
        for workload in workloads:
            self.assertEqual(
                tool("run", "--simulate", "--classic", "--heap-size", "64M", "--offsets", workload),
                (workload.with_suffix(".offsets").read_text(), ""))

    def test_the_result_does_not_depend_on_how_the_input_arrives(self):
        workload = traffic(5000).encode()
        command = ["run", "--simulate", "--name", "same", "--explain", "--dump", "-"]
        with subprocess.Popen([str(PLAIN), *command], stdin=subprocess.PIPE, bufsize=0,
                              stdout=(out := tempfile.TemporaryFile())) as process:
            assert process.stdin
            for at in range(0, len(workload), 37):
                process.stdin.write(workload[at:at + 37])
        with out:
            out.seek(0)
            self.assertEqual(out.read().decode(), tool(*command, stdin=workload)[0])

    def test_contents_and_checks_are_real(self):
        output = shell("alloc a 70K\nalloc pin 16\nwrite a\nrealloc a 900K\nverify a\ncheck\n")[0]
        self.assertIn("921600 bytes as expected\nptpool> check\nthe pool is sound", output)
        self.assertIn("is 0x07, not 0x08", shell("alloc a 9\nwrite a 7\nverify a 8\n", status=1)[1])

    def test_the_machine_has_the_cpus_that_are_asked_for(self):
        self.assertIn("cpu=47", shell("cpu 47\nalloc a 100\nfree a\n", "--cpus", "64")[0])
        self.assertIn("CPU 3 stands in; others may too; --cpus", shell("cpu 47\n")[1])
        self.assertRegex(shell("alloc a 1\narenas\n", "--cpus", "1")[0], r"\n0 +0 +0 +1 ")

    @unittest.skipIf(os.path.exists("/sys/module/ptpool"), "the module is loaded")
    def test_without_the_module_the_error_suggests_it(self):
        for command in ["run", "-"], ["shell"], ["why"]:
            self.assertIn("--simulate", tool(*command, status=1)[1])

    def test_a_dry_run_refuses_the_requests_that_a_run_refuses(self):
        for line, options in [
            ("alloc a 0x7ffff001", ()), ("alloc a 1 align=2G", ()),
            ("alloc a 4097", ("--max-request", "4K")),
            ("alloc a 1 align=8K", ("--max-request", "4K")),
            ("alloc a 1\nrealloc a 4097", ("--max-request", "4K")),
        ]:
            error = tool("run", "--simulate", *options, "-", stdin=line.encode(), status=1)[1]
            self.assertIn("above the pool's largest request", error)
            self.assertEqual(refusal(line.encode(), *options), error)

    def test_the_largest_request_that_a_dry_run_passes_is_not_too_large_for_the_pool(self):
        for line in b"alloc a 0x7ffff000", b"alloc a 1 align=1G":
            self.assertEqual(summary(line)["allocs"], 1)
            self.assertIn("limit is reached", tool("run", "--simulate", "--limit", "1M", "-",
                                                   stdin=line, status=1)[1])
        self.assertEqual(simulate("alloc a 4K align=4K", "--max-request", "4K")["allocs"], 1)
        self.assertEqual(simulate("alloc a 1 align=16", "--max-request", "1")["allocs"], 1)
        self.assertIn("2147479552", shell("stats\n")[0])


class Shell(unittest.TestCase):
    SETUP = "alloc a 100\nalloc b 5000\nalloc c 100\nfree b\n"

    def answer(self, line, status=0):
        output, error = shell(self.SETUP + line + "\nverify a\n", "--classic", status=status)
        self.assertTrue(output.endswith("100 bytes as expected\n"))
        return output.split("ptpool> ")[-2].split("\n", 1)[1] + error

    def test_views_take_the_options_of_their_commands(self):
        self.assertIn("1 chunk, 5008 bytes", self.answer("chunks --state free --max-size 8K"))
        self.assertIn("2 chunks, 224 bytes", self.answer("CHUNKS --state=used  # mine"))
        self.assertIn("</svg>", self.answer("map --svg"))
        self.assertIn('"ok": true', self.answer("check --json"))
        self.assertIn("--min-size", self.answer("chunks --help"))

    def test_a_wrong_option_does_not_end_the_session(self):
        self.assertIn("'busy' is none of", self.answer("chunks --state busy", 1))
        self.assertIn("unrecognized option", self.answer("bins --all", 1))
        self.assertIn("a quote is not closed", self.answer("bins 'x", 1))
        self.assertIn("write: wait SECONDS", self.answer("wait 1 minute", 1))
        for line in "set", "set --limit 1X", "set --help", "set other --limit 1M":
            self.assertIn("write: set [--reserve", self.answer(line, 1))
        self.assertIn("does not track", self.answer("leaks", 1))


class Verbs(unittest.TestCase):
    def test_wait_lets_the_worker_give_memory_back(self):
        self.assertEqual([simulate(f"alloc a 1M\nfree a\n{wait}\n")["mapped"] > 0
                          for wait in ("", "wait 0.1", "WAIT 5s")], [True, True, False])
        self.assertEqual(summary(b"alloc a 1\nwait 3600\n")["allocs"], 1)

    def test_reset_frees_every_block_and_its_id(self):
        workload = "alloc a 600K atomic\nalloc b 9\nwrite b 7\nreset\n" * 20 + "alloc b 9\n"
        result = simulate(workload + "verify b 0\ncheck\n", "--limit", "1M")
        self.assertEqual((result["live_blocks"], result["live_requested"]), (1, 9))
        self.assertTrue(result["confirmed"] and result["recommended_limit"] < 3 * M)
        self.assertEqual(summary(workload.encode())["peak_requested"], 600 * K + 9)
        self.assertIn("-:3: 'a' is not live", refusal(b"alloc a 1\nreset\nfree a\n"))

    def test_relocate_keeps_the_contents_and_empties_heaps(self):
        kept = range(0, 600, 20)
        start = ("".join(f"alloc {i} 2000\nwrite {i}\n" for i in range(600)) +
                 "".join(f"free {i}\n" for i in range(600) if i not in kept))
        end = "trim\n" + "".join(f"verify {i}\n" for i in kept)
        self.assertGreater(simulate(start + end)["mapped"], M)
        for moves in "relocate\n", "".join(f"relocate {i}\n" for i in kept) * 2:
            self.assertLess(simulate(start + moves + end)["mapped"], 256 * K)

    def test_a_free_after_rcu_holds_its_chunk_for_a_while(self):
        output = shell("alloc a 16\nfree a rcu\nalloc a 16\nwait 1\nalloc b 16\n", "--classic")[0]
        self.assertEqual(re.findall(r"^0\+(0x\w+)", output, re.MULTILINE),
                         ["0x0", "0x0", "0x20", "0x0"])

    def test_mistakes_are_named(self):
        for workload, cause in [
            ("alloc a 15\nfree a rcu", "too small for an rcu_head"),
            ("alloc a 99\nrealloc a 8\nfree a rcu", "too small for an rcu_head"),
            ("alloc a 99\nfree a later", "unexpected 'later'"),
            ("relocate a", "'a' is not live"), ("reset now", "unexpected 'now'"),
            ("wait", "the time is missing"), ("wait 3601", "up to 3600"),
            ("wait nan", "not a number of seconds"), ("wait 10ms", "not a number of seconds"),
        ]:
            self.assertIn(cause, refusal(workload.encode()))


class Set(unittest.TestCase):
    def test_each_setting_changes_alone(self):
        output = shell("set --limit 2M\nset --reserve 128K\nset --reserve 0 --limit 0\n",
                       "--reserve", "64K")[0]
        self.assertEqual(re.findall(r"^(?:reserve|limit) +(.*)", output, re.MULTILINE), [
            "64K", "2M (was none)", "128K (was 64K)", "2M", "none (was 128K)", "none (was 2M)"])

    def test_a_refusal_changes_nothing_and_says_why(self):
        for change, cause in [
            ("--limit 32K", "a reserve of 64K is above a limit of 32K"),
            ("--reserve 0 --limit 100", "the limit is too small"),
            ("--reserve 4G --limit 0", "under 4G"),
            ("--reserve 900K --limit 1100K", "has no room for a new reserve of 900K"),
        ]:
            output, error = shell(f"alloc a 600K\nset {change}\nstats --json\n",
                                  "--reserve", "64K", "--limit", "1M", status=1)
            self.assertRegex(error, f"nothing was changed: .*{cause}")
            self.assertIn('"reserve": 65536, "limit": 1048576,', output)

    def test_a_saved_dump_is_left_alone(self):
        self.enterContext(mock.patch.dict(os.environ, PTPOOL_DEBUGFS=f"{DUMPS}/format-1/tracked"))
        for command in ["set", "--limit", "1M"], ["trim"]:
            self.assertIn("a saved dump cannot be changed", tool(*command, status=1)[1])


class Advice(unittest.TestCase):
    def test_the_advice_is_confirmed_and_carries_the_workload(self):
        workload = traffic(3000)
        result = simulate(workload)
        self.assertTrue(result["confirmed"])
        for machine in (), ("--fail-atomic-pages",):
            self.assertEqual(simulate(workload, *with_advice(result), *machine)["allocs"],
                             result["allocs"])
        self.assertFalse(simulate(workload, "--no-confirm")["confirmed"])

    def test_atomic_requests_need_a_reserve_only_while_there_are_no_pages(self):
        burst = "".join(f"alloc {i} 1500 atomic\n" for i in range(200))
        self.assertEqual(simulate(burst, "--reserve", "64K")["allocs"], 200)
        self.assertIn("the reserve has no room", tool(
            "run", "--simulate", "--reserve", "64K", "--fail-atomic-pages", "-",
            stdin=burst.encode(), status=1)[1])
        self.assertGreater(simulate(burst, "--fail-atomic-pages")["atomic_retried"], 0)

    def test_a_reserve_that_only_the_page_allocator_made_enough_is_raised(self):
        # Each hole that is left is too small for the next, larger round.
        workload = "".join(
            "".join(f"alloc big{i} {size} atomic\nalloc pin{size}-{i} 1 atomic\n"
                    for i in range(400 * K // size)) +
            "".join(f"free big{i}\n" for i in range(400 * K // size))
            for size in (4 * K, 9 * K, 20 * K))
        estimate, result = simulate(workload, "--no-confirm"), simulate(workload)
        self.assertTrue(result["confirmed"])
        self.assertGreater(result["recommended_reserve"], estimate["recommended_reserve"])
        simulate(workload, *with_advice(result), "--fail-atomic-pages")

    def test_a_leak_gets_a_warning_and_steady_traffic_none(self):
        burst = "".join(f"alloc b{i} 9000\n" for i in range(20)) + "".join(
            f"free b{i}\n" for i in range(20))
        for rounds, between in (20, ""), (3000, ""), (100, burst):
            leak = "".join(f"alloc {i} 16\n{between}" for i in range(rounds)).encode()
            self.assertIn("If that is a leak", tool("run", "--simulate", "-", stdin=leak)[0])
            self.assertTrue(summary(leak)["still_growing"])
        for workload in traffic(3000), burst * 50, burst, "alloc a 1\n":
            self.assertFalse(summary(workload.encode())["still_growing"])

    def test_a_compressed_pipe_is_played_again_too(self):
        packed = gzip.compress(traffic(500).encode())
        self.assertIn("\nconfirmed ", tool("run", "--simulate", "-", stdin=packed)[0])

    def test_values_that_fail_are_raised(self):
        # The first estimate does not know what an alignment costs.
        workload = "alloc a 100\n" + "# failed: alloc 100 align=262144\n" * 3
        estimate, result = simulate(workload, "--no-confirm"), simulate(workload)
        self.assertTrue(result["confirmed"])
        self.assertGreater(result["recommended_limit"], estimate["recommended_limit"])

    def test_what_cannot_be_confirmed_is_said(self):
        os.environ["TMPDIR"] = "/no/such"
        self.addCleanup(os.environ.pop, "TMPDIR")
        output, error = tool("run", "--simulate", "-", stdin=b"alloc a 1\n")
        self.assertIn("not confirmed: cannot keep a copy of the input in /no/such", error)
        self.assertRegex(output, r"--limit \d+K\n\Z")

    def test_the_limit_counts_what_was_in_use_before_a_recording(self):
        result = simulate("alloc 1 100\n" + BEFORE.format(10 * M))
        self.assertEqual((result["in_use_before"], result["live_requested"]), (10 * M, 100))
        self.assertTrue(result["confirmed"] and 10 * M < result["recommended_limit"] < 14 * M)

    def test_the_notes_of_a_recording_may_be_spaced_in_any_way(self):
        for space in "\t", "  ", "\u00a0":
            notes = (BEFORE.format(5) + "# failed: alloc 9 atomic\r\n").replace(" ", space)
            result = summary(notes.encode())
            self.assertEqual((result["in_use_before"], result["failed_requests"]), (5, 1))

    def test_the_advice_counts_the_requests_that_failed(self):
        burst = "alloc 1 100\n" + "# failed: alloc 1048576\n" * 8 + "free 1\n"
        result = simulate(burst * 5)
        self.assertEqual((result["failed_requests"], result["allocs"]), (40, 5))
        self.assertTrue(result["confirmed"] and 8 * M < result["recommended_limit"] < 13 * M)
        atomic = b"# failed: realloc 200000 atomic\nalloc 1 100\nfree 1\n"
        self.assertEqual(summary(atomic * 9)["recommended_reserve"], 448 * K)

    def test_other_comments_and_impossible_requests_count_for_nothing(self):
        result = simulate("# failed: badly\n# failed: alloc 3G\nalloc 1 1\n" + BEFORE.format("No"))
        self.assertEqual((result["failed_requests"], result["in_use_before"]), (0, 0))
        self.assertTrue(result["confirmed"])
