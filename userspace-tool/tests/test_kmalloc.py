# SPDX-License-Identifier: GPL-2.0
"""The text of kmalloc's trace events, and what run makes of a recording of them."""

import gzip
import json
import tempfile
import unittest
from pathlib import Path

from harness import K, M, operations, refusal, simulate, summary, tool

HEADER = "# tracer: nop\n#\n# entries-in-buffer/entries-written: 9/9   #P:2\n"
A, B, C = 0xffff888100001000, 0xffff888100002000, 0xffff888100003000
INSIDE = "__kmalloc_noprof+0x2e2/0x400"
KREALLOC = "krealloc_noprof+0x8f/0xd0"


def kmalloc(address, size, gfp="GFP_KERNEL", cpu=0, site="rx+0x35/0x97 [drv]"):
    return (f"     sh-150     [{cpu:03}] .....    65.668072: kmalloc: call_site={site} "
            f"ptr={address:016x} bytes_req={size} bytes_alloc={1 << (size - 1).bit_length()} "
            f"gfp_flags={gfp} node=-1 accounted=false\n")


def kfree(address, cpu=0, site="done+0x12/0x40"):
    return (f" <idle>-0       [{cpu:03}] ..s1.    65.668073: kfree: call_site={site} "
            f"ptr={address:016x}\n")


def played(*events):
    return [line for line in operations("".join(events).encode()) if line != "cpu 0"]


def burst(count, size):
    return "".join(kmalloc(A + i * M, size) for i in range(count))


class Text(unittest.TestCase):
    def test_each_tool_s_text_gives_the_same_operations(self):
        fields = "bytes_req=100 bytes_alloc=128 gfp_flags=GFP_ATOMIC|__GFP_ZERO node=-1"
        for start, event, site, pointer in [
            (HEADER, "   sh-150   [{}] .....  65.668072: {}:", "call_site=f+0x1/0x9 [m]", "00b5be"),
            ("", "my [7] task-150 (  150) [{}] d.h1. 4452: {}:", "call_site=f+0x1/0x9", "00b5be"),
            ("", "free   150 [{}]  65.668072:  kmem:{}:", "call_site=f+0x1", "0xffff888b5be0"),
            ("", "cpu 150/151 [{}] 65.668072: kmem:{}:", "(f+0x1) call_site=ffffc0a1", "0xb5be0"),
            ("", "[{}] kmem:{}:", "call_site=f+0x1", "0xffff888b5be0"),
            ("cpus=4\n", "  sh-150 [{}] 65.668072: {}:      ", "(f+0x1) call_site=f+0x1", "0xb5be"),
        ]:
            text = (f"{start}{event.format('002', 'kmalloc')} {site} ptr={pointer} {fields}\n"
                    f"{event.format('010', 'kfree')} {site} ptr=(nil)\n"
                    f"{event.format('010', 'kfree')} {site} ptr={pointer}\n").encode()
            for variant in text, text.replace(b"\n", b"\r\n"), text.rstrip(), gzip.compress(text):
                with self.subTest(variant):
                    self.assertEqual(operations(variant),
                                     ["cpu 2", "alloc 1 100 atomic", "cpu 10", "free 1"])

    def test_other_events_and_stacks_are_passed_over(self):
        other = "  sh-150 [000] d..2. 65.6: sched_switch: prev_comm=sh prev_pid=150\n"
        stack = " => kfree\n => done\n\tffffffff812 kfree+0x1c ([kernel.kallsyms])\n\n"
        self.assertEqual(played(other, kmalloc(A, 8), stack, kfree(B), other, kfree(A)),
                         ["alloc 1 8", "free 1"])

    def test_a_workload_that_quotes_a_trace_is_no_trace(self):
        self.assertEqual(operations(f"{HEADER}#{kfree(A)}alloc a 1 #{kfree(A)}".encode()),
                         ["alloc a 1"])

    def test_the_flags_say_whether_a_call_could_sleep(self):
        kvmalloc = "GFP_NOWAIT|__GFP_IO|__GFP_FS"
        for gfp, size, atomic in [
            ("GFP_KERNEL_ACCOUNT|__GFP_ZERO", 8, 0), ("GFP_NOFS", 8, 0), ("GFP_NOIO", 8, 0),
            ("GFP_USER", 8, 0), ("__GFP_DIRECT_RECLAIM", 8, 0), ("0xcc0", 8, 0), ("3264", 8, 0),
            ("GFP_ATOMIC", 5000, 1), ("GFP_NOWAIT|__GFP_RECLAIMABLE", 8, 1), ("none", 8, 1),
            ("__GFP_KSWAPD_RECLAIM", 8, 1), ("0x820", 8, 1), (kvmalloc, 8, 1), (kvmalloc, 5000, 0),
        ]:
            with self.subTest((gfp, size)):
                self.assertEqual(summary(kmalloc(A, size, gfp).encode())["atomic_requests"], atomic)

    def test_a_large_block_counts_once_however_it_is_reported(self):
        inner, outer = kmalloc(A, 9000, site=INSIDE), kmalloc(A, 9000)
        between = kmalloc(B, 8, cpu=1) + kfree(B, cpu=1)
        for events in [inner, outer], [outer], [inner, between * 100, outer]:
            calls = played(*events, kfree(A), *events)
            self.assertEqual(sum(call.endswith(" 9000") for call in calls), 2)
        failed = kmalloc(0, 9000, site=INSIDE) + kmalloc(0, 9000)
        for text in failed * 3, kmalloc(0, 9000) * 3:
            self.assertEqual(summary(text.encode())["failed_requests"], 3)

    def test_a_krealloc_is_a_realloc(self):
        self.assertEqual(played(kmalloc(A, 8), kmalloc(B, 100), kmalloc(C, 7, cpu=1),
                                kfree(A, site=KREALLOC), kfree(A), kfree(B)),
                         ["alloc 1 8", "realloc 1 100", "cpu 1", "alloc 2 7", "free 1"])
        self.assertEqual(played(kmalloc(B, 100), kfree(A, site=KREALLOC)), ["alloc 1 100"])
        to_size_0 = played(kmalloc(B, 100), kmalloc(A, 8), kfree(A, site=KREALLOC))
        self.assertEqual(to_size_0, ["alloc 1 100", "alloc 2 8", "free 2"])

    def test_an_address_handed_out_again_was_freed_unseen(self):
        for size in 8, 9000:
            self.assertEqual(played(kmalloc(A, size), kmalloc(A, size)),
                             [f"alloc 1 {size}", "free 1", f"alloc 2 {size}"])

    def test_a_long_trace_keeps_every_call(self):
        text = "".join(kmalloc(A + i, 9000, site=INSIDE) + kmalloc(A + i, 9000) + kfree(A + i - 3)
                       for i in range(2000))
        result = simulate(text)
        self.assertEqual((result["allocs"], result["frees"]), (2000, 1997))
        self.assertEqual(result["kmalloc"]["peak_bytes"], 4 * 16 * K)
        self.assertTrue(result["confirmed"])

    def test_a_wrong_event_gets_its_line_and_its_cause(self):
        for old, new, cause in [
            (f"{B:x}", "(____ptrval____)", "hid the address"), (f"{B:x}", "12xy", "not a hex"),
            ("ptr=", "", "no 'ptr='"), ("req=8", "req=-8", "not a number"),
            ("alloc=8", "alloc=4", "not from bytes_req"), ("gfp_flags", "", "no 'gfp_flags='"),
            ("GFP_KERNEL", "", "options/hash-ptr is 0"),
        ]:
            text = (kmalloc(A, 8) + kmalloc(B, 8).replace(old, new) + kfree(A)).encode()
            self.assertRegex(refusal(text), f"^-:2: .*{cause}")
            result = summary(text, "--lenient")
            self.assertEqual((result["operations"], result["skipped_lines"]), (2, 1))

    def test_lost_events_and_a_last_line_that_is_cut_get_a_warning(self):
        for text, warning in [
            (HEADER.replace("9/9", "9/30") + kmalloc(A, 8), "lost 21 events"),
            ("CPU:1 [LOST 5 EVENTS]\n" + kmalloc(A, 8) + "CPU:0 [LOST 2 EVENTS]\n", "lost 7 "),
            (kmalloc(A, 8) + kmalloc(B, 8)[:120], "ends in the middle of a call"),
        ]:
            output, error = tool("run", "--dry-run", "-", stdin=text.encode())
            self.assertIn("1 (1 alloc", output)
            self.assertIn(warning, error)
        self.assertEqual(tool("run", "--dry-run", "-",
                              stdin=(HEADER + kmalloc(A, 8)).encode())[1], "")


class Verdict(unittest.TestCase):
    def test_kmalloc_s_bytes_are_those_of_the_recording(self):
        result = summary(b"format 2\nalloc a 100 kmalloc=128\nalloc b 9000 atomic kmalloc=16K\n"
                         b"realloc a 600 kmalloc=1K\nfree b\n")["kmalloc"]
        self.assertEqual((result["peak_bytes"], result["live_bytes"], result["large_requests"]),
                         (128 + 17 * K, K, 1))
        self.assertIn("not from the request's size", refusal(b"alloc a 100 kmalloc=64"))

    def test_there_is_no_comparison_unless_every_request_has_them(self):
        for workload in "", "alloc a 100\n", "alloc a 100 kmalloc=128\nalloc b 1M\n":
            self.assertNotIn("kmalloc", simulate(workload))

    def test_the_choice_follows_the_traffic(self):
        for text, choice, reason in [
            (burst(10, 100), "kmalloc", "kmalloc is the better choice unless you need"),
            (burst(2000, 4096), "kmalloc", "a pool needs"),
            (burst(2000, 4200), "ptpool", "less at the peak"),
            (burst(100, 16 * K), "undecided", "100% of requests over 8K"),
            (burst(10, 100) + kmalloc(0, M), "ptpool", "kmalloc failed 1 request,"),
        ]:
            with self.subTest(reason):
                result = simulate(text)["kmalloc"]
                self.assertEqual(result["choice"], choice)
                self.assertIn(reason, result["reason"])

    def test_the_pool_s_bytes_are_those_with_the_recommended_values(self):
        text = burst(2000, 4200).replace("GFP_KERNEL", "GFP_ATOMIC")
        first = simulate(text)
        again = simulate(text, "--reserve", str(first["recommended_reserve"]),
                         "--limit", str(first["recommended_limit"]), "--no-confirm")
        self.assertEqual(first["kmalloc"]["pool_peak_bytes"], again["peak_mapped"])

    def test_the_summary_names_the_slabs_waste_and_the_benchmark(self):
        with tempfile.TemporaryDirectory() as folder:
            plain, odd = Path(folder, "drv.txt"), Path(folder, "it's $(x)")
            for path in plain, odd:
                path.write_text(burst(10, 100))
            output = tool("run", "--simulate", plain)[0]
            self.assertIn("kmalloc's peak   1.2K, which leaves out the slabs' own waste", output)
            self.assertIn("verdict          kmalloc is the better choice", output)
            self.assertIn(f"make bench BENCH='--trace {plain}'\n", output)
            result = json.loads(tool("run", "--dry-run", "--json", odd)[0])
            self.assertEqual(result["kmalloc"]["bench_command"], "make bench BENCH='--trace FILE'")

    def test_a_module_that_is_not_loaded_is_named(self):
        self.assertIn("'no_such' is not loaded",
                      tool("record", "--kmalloc", "lib/no-such.ko.xz", status=1)[1])
