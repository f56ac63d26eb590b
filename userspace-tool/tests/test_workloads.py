# SPDX-License-Identifier: GPL-2.0
import bz2
import gzip
import lzma
import os
import resource
import struct
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable

from harness import (BUILD, PLAIN, ROOT, TOOL_DIR, WORKLOADS, K, M, operations, refusal, summary,
                     tool)

CLEAN = b"alloc a 4096\nalloc b 100\nrealloc a 1048576\nfree b\n"


def zstd(data):
    return subprocess.check_output(["zstd", "-c"], input=data)


COMPRESSORS: list[Callable[[bytes], bytes]] = [gzip.compress, lzma.compress, bz2.compress, zstd]


class Syntax(unittest.TestCase):
    def test_files_as_people_save_them_give_the_clean_result(self):
        for variant in [
            CLEAN.replace(b"\n", b"\r\n"),
            CLEAN.replace(b"\n", b"\r"),
            CLEAN.replace(b"\n", b"\n\n \t\n"),
            CLEAN.replace(b"\n", b" # why\n"),
            CLEAN.replace(b"\n", b"#why\n#####\n"),
            CLEAN.replace(b" ", b"\t"),
            CLEAN.replace(b" ", b"   "),
            CLEAN.replace(b" ", "\u00a0".encode()),
            CLEAN.replace(b"alloc", b"ALLOC").replace(b"free", b"  Free"),
            CLEAN.replace(b"4096", b"4k").replace(b"1048576", b"1M").replace(b"100", b"0x64"),
            CLEAN.replace(b"4096", b"4KiB").replace(b"1048576", b"1mb").replace(b"100", b"0100B"),
            b"\xef\xbb\xbf" + CLEAN,
            b"# caf\xe9 in Latin-1\n" + CLEAN,
            CLEAN.rstrip(),
        ]:
            with self.subTest(variant):
                self.assertEqual(operations(variant), CLEAN.decode().splitlines())

    def test_sizes_may_have_a_fraction_as_the_tool_prints_them(self):
        for text, size in [("1.5M", 1572864), ("376.0K", 385024), ("210.1K", 215142),
                           (".5k", 512), ("0.25GiB", 256 * M), ("1.99999999999999999999K", 2048)]:
            self.assertEqual(operations(f"alloc a {text}".encode()), [f"alloc a {size}"])
        self.assertIn(" 1536 bytes", refusal(b"alloc a 1537", "--max-request", "1.5K"))

    def test_ids_ignore_letter_case_and_leading_zeros(self):
        self.assertEqual(operations(b"alloc Buf 1\nalloc 007 2\nfree BUF\nfree 7\n"),
                         ["alloc Buf 1", "alloc 007 2", "free BUF", "free 7"])

    def test_every_construct_of_format_1_is_read(self):
        result = summary((WORKLOADS / "format-1.txt").read_bytes())
        self.assertEqual((result["operations"], result["atomic_requests"]), (6, 2))
        self.assertEqual(result["peak_requested"], 100 + K * K + 0x40 + 1)

    def test_a_wrong_line_gets_its_number_and_its_cause(self):
        for line, cause in [
            (b"allocate b 1", "unknown verb 'allocate'"),
            (b"alloc,b,1", "put spaces between"),
            (b"alloc", "the ID is missing"),
            (b"alloc b", "the size is missing"),
            (b"alloc b -1", "is negative"),
            (b"alloc b 1.500", "a point and a unit"),
            (b"alloc b 1,5K", "a point and a unit"),
            (b"alloc b 1.K", "a point and a unit"),
            (b"alloc b 0x1.8K", "a point and a unit"),
            (b"alloc b 1,000", "without separators"),
            (b"alloc b 4 KB", "right after its number"),
            (b"alloc b 1 000", "unexpected '000'"),
            (b"alloc b 1f", "unknown suffix"),
            (b"alloc b many", "not a number"),
            (b"alloc b 18446744073709551616", "too large"),
            (b"alloc b 17179869184G", "too large"),
            (b"alloc b 2G", "less than 2G"),
            (b"alloc b 1 align=48", "not a power of two"),
            (b"realloc a 1 align=64", "unexpected 'align=64'"),
            (b"alloc a 1", "still live from line 1"),
            (b"free b", "'b' is not live"),
            (b"realloc b 1", "'b' is not live"),
            (b"verify b", "'b' is not live"),
            (b"free a a", "unexpected 'a'"),
            (b"write a 256", "from 0 to 255"),
            (b"cpu one", "not a number"),
            (b"dump all", "unexpected 'all'"),
            (b"format 3", "needs a newer ptpoolctl"),
            (b"- 0x10", "unknown verb '-'"),
            (b"free " + b"x" * 256, "limit of 255 bytes"),
            (b"#" * 16385, "limit of 16384 bytes"),
        ]:
            with self.subTest(line[:40]):
                error = refusal(b"alloc a 1\r\n\r\n" + line + b"\r\nfree a\r\n")
                self.assertRegex(error, r"\A-:3: .*\n\Z")
                self.assertIn(cause, error)

    def test_the_longest_line_and_id_are_accepted(self):
        self.assertEqual(summary(b"#" * 16384 + b"\nalloc " + b"x" * 255 + b" 1")["allocs"], 1)

    def test_other_encodings_are_named(self):
        for data, cause in [
            (CLEAN.decode().encode("utf-16"), "UTF-16"),
            (CLEAN.decode().encode("utf-16-le"), "UTF-16"),
            (CLEAN.decode().encode("utf-16-be"), "UTF-16"),
            (b"\x7fELF\x02\x01\x01\x00", "binary"),
            (b"\x89PNG\r\n\x1a\n\x00", "binary"),
            (b"\x1b[32malloc\x1b[0m a 1\n", "colour codes"),
        ]:
            with self.subTest(data):
                self.assertRegex(refusal(data), f"^-:1: .*{cause}")

    def test_an_empty_file_gets_a_warning(self):
        self.assertIn("- allocates nothing", tool("run", "--dry-run", "-")[1])

    def test_line_numbers_hold_wherever_a_read_ends(self):
        for padding in range(3):
            with tempfile.NamedTemporaryFile() as file:
                file.write(b"#" * padding + b"#\r\n" * 50000 + b"wrong\r\n")
                file.flush()
                error = tool("run", "--dry-run", file.name, status=1)[1]
                self.assertTrue(error.startswith(f"{file.name}:50001: "), error)

    def test_control_characters_never_reach_the_terminal(self):
        self.assertEqual(operations(b"alloc \x1b[2J\xff\xc2\x9b\xc3\xa9 1\n"),
                         ["alloc \\x1b[2J\\xff\\xc2\\x9bé 1"])
        self.assertIn("'\\x1b[2J' is not live", refusal(b"free \x1b[2J\n"))
        self.assertEqual(tool("run", "--simulate", "--offsets", "-", stdin=b"alloc \x1b[2J 1")[0],
                         "\\x1b[2J 0x0\n")

    def test_lenient_treats_an_unknown_id_as_a_null_pointer(self):
        self.assertEqual(operations(b"free a\nrealloc a 5\nalloc a 6\nfree a\nfree a\n",
                                    "--lenient"), ["alloc a 5", "alloc a 6", "free a"])

    def test_the_examples_are_valid(self):
        examples = sorted((ROOT / "examples").glob("*.txt"))
        self.assertGreaterEqual(len(examples), 7)
        for example in examples:
            self.assertGreater(summary(example.read_bytes())["operations"], 0)


class Compressed(unittest.TestCase):
    def test_compressed_files_are_known_by_their_content(self):
        log = (WORKLOADS / "glibc-2.36.mtrace").read_bytes()
        for compress in COMPRESSORS:
            with self.subTest(compress):
                self.assertEqual(operations(compress(log)), operations(log))
                streams = compress(CLEAN[:20]) + compress(b"") + compress(CLEAN[20:])
                self.assertEqual(operations(streams), CLEAN.decode().splitlines())
        skippable_frame = b"\x50\x2a\x4d\x18\x01\0\0\0x"
        for packed in skippable_frame + zstd(CLEAN), lzma.compress(CLEAN) + bytes(8):
            self.assertEqual(operations(packed), CLEAN.decode().splitlines())

    def test_a_compressed_file_plays_again_from_a_file_or_a_pipe(self):
        packed = gzip.compress(CLEAN)
        with tempfile.NamedTemporaryFile() as file:
            file.write(packed)
            file.flush()
            for name in file.name, "-":
                self.assertIn("confirmed  ", tool("run", "--simulate", name, stdin=packed)[0])
                self.assertRegex(tool("run", "--simulate", "--offsets", "--heap-size", "4M", name,
                                      stdin=packed)[0], r"\Aa 0x0\nb .*\na .*\n\Z")

    def test_a_magic_number_may_arrive_byte_by_byte(self):
        with subprocess.Popen([PLAIN, "run", "--dry-run", "-"], bufsize=0, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            assert process.stdin
            packed = lzma.compress(CLEAN)
            for byte in packed[:8]:
                process.stdin.write(bytes([byte]))
                time.sleep(0.02)
            self.assertIn(b"4 (2 alloc", process.communicate(packed[8:])[0])

    def test_no_line_of_a_file_that_is_cut_short_plays(self):
        long = b"".join(b"alloc %d %d\n" % (i, i * i % 9973) for i in range(30000))
        for compress in COMPRESSORS:
            packed = compress(long)
            for length in 30, len(packed) // 2, len(packed) - 3:
                with self.subTest((compress, length)):
                    output, error = tool("run", "--dry-run", "--explain", "-",
                                         stdin=packed[:length], status=1)
                    self.assertIn("cut short or damaged", error)
                    self.assertEqual(output, "")

    def test_a_changed_byte_is_refused_or_changes_nothing(self):
        """Some bytes, such as gzip's time stamp, say nothing about the text."""
        def play(packed):
            done = subprocess.run([PLAIN, "run", "--dry-run", "--explain", "-"], input=packed,
                                  capture_output=True)
            return done.returncode, done.stdout

        for compress in [*COMPRESSORS, lambda data: gzip.compress(data, compresslevel=0)]:
            packed = compress(CLEAN[:25]) + compress(CLEAN[25:])
            allowed = [play(CLEAN), (1, b"")]
            for at in range(len(packed)):
                damaged = packed[:at] + bytes([packed[at] ^ 1 << at % 8]) + packed[at + 1:]
                self.assertIn(play(damaged), allowed, (compress, at))

    def test_only_another_stream_may_follow_a_stream(self):
        for compress in COMPRESSORS:
            for tail in b"\n", b"alloc c 1\n", b"\0" + compress(b"alloc c 1\n")[1:]:
                with self.subTest((compress, tail)):
                    self.assertIn("cut short or damaged", refusal(compress(CLEAN) + tail))

    def test_one_layer_is_unpacked(self):
        for outer, inner in zip(COMPRESSORS, COMPRESSORS[:1] + COMPRESSORS):
            self.assertIn("compressed twice", refusal(outer(inner(CLEAN))))

    def test_a_file_that_unpacks_past_the_limit_is_refused_before_its_first_line(self):
        blanks = zstd(b"\n" * M)
        at_the_limit = zstd(b"wrong".ljust(M, b"\n")) + blanks * 1023
        self.assertIn("unknown verb 'wrong'", refusal(at_the_limit))
        self.assertIn("more than the limit of 1G", refusal(at_the_limit + zstd(b"\n")))
        self.assertIn("more than the limit of 1G", refusal(blanks * 100 * K))


class Mtrace(unittest.TestCase):
    def test_a_log_from_glibc_is_read_as_it_is(self):
        log = (WORKLOADS / "glibc-2.36.mtrace").read_bytes()
        calls = [line.split()[::2] for line in operations(log)]
        self.assertEqual([" ".join(call) for call in calls], [
            "alloc 100", "alloc 100", "alloc 1", "realloc 5000", "realloc 4000", "alloc 300",
            "alloc 512", "alloc 6", "alloc 24", "free", "free", "free", "free"])
        self.assertEqual(summary(log)["skipped_frees"], 1)
        self.assertEqual(summary(log)["live_requested"], 4000 + 300 + 512)
        self.assertEqual(operations(log.upper().replace(b"\n", b"\r\n")), operations(log))

    def test_a_caller_may_have_any_path_and_needs_no_at_sign(self):
        for caller in ["@ /opt/build [v2] - x/app:[0x1189]", "@ /a + b/#1] < c:(f+1a)[0x11]",
                       "@ me@host/app:[0x11]", " [0x8049111]", "./app:(main+1f)[0x11]", ""]:
            for start in "", "= Start\n":
                with self.subTest(start + caller):
                    log = f"{start}{caller} + 0x50 0x20\n{caller} - 0x50\n"
                    self.assertEqual(operations(log.encode()), ["alloc 0x50 32", "free 0x50"])

    def test_lines_torn_by_a_fork_are_named_or_skipped_and_counted(self):
        for torn in ["(grow+e)[0x11c2] + 0x120 0x11", "0x5000d0", "@ ./app:[0x11",
                     "@ ./app:[0x11@ ./app:[0x1189] + 0x120 0x11", "@ ./app:[0x11] > 0x120 0x11",
                     "@ ./app:[0x1189] + 0x50@ ./app:[0x11f0] - 0xa0"]:
            log = f"@ ./app:[0x11] + 0xa0 0x20\n{torn}\n@ ./app:[0x11] - 0xa0\n".encode()
            with self.subTest(torn):
                self.assertRegex(refusal(log), "^-:2: .*a fork tears.*--lenient")
                self.assertEqual(operations(log, "--lenient"), ["alloc 0xa0 32", "free 0xa0"])
                self.assertEqual(summary(log, "--lenient")["skipped_lines"], 1)

    def test_a_block_over_2_gib_is_named_or_skipped_and_counted(self):
        log = b"+ 0x10 0xc0000000\n+ 0x20 0x8\n< 0x20\n> 0x30 0xc0000000\n+ 0x40 0x9\n"
        self.assertRegex(refusal(log), "^-:1: the size 3221225472 is above .*--lenient")
        result = summary(log, "--lenient")
        self.assertEqual((result["skipped_too_large"], result["live_requested"]), (2, 9))

    def test_a_block_that_moved_is_known_by_its_new_address(self):
        self.assertEqual(operations(b"+ 0x10 0x8\n< 0x10\n> 0x20 0x9\n- 0x10\n- 0x20\n"),
                         ["alloc 0x10 8", "realloc 0x20 9", "free 0x20"])

    def test_an_address_handed_out_twice_was_freed_between(self):
        self.assertEqual(operations(b"+ 0x10 0x8\n+ 0x10 0x9\n"),
                         ["alloc 0x10 8", "free 0x10", "alloc 0x10 9"])

    def test_a_log_that_was_cut_short_gets_a_warning(self):
        for tail in [b"@ ./app:[0x4", b"+ 0x20", b"< 0x10\n"]:
            output, error = tool("run", "--dry-run", "-", stdin=b"+ 0x10 0x8\n" + tail)
            self.assertIn("1 alloc, 0 realloc", output)
            self.assertRegex(error, "^-:2: warning: the log ends")

    def test_a_wrong_mtrace_line_gets_its_cause(self):
        for lines, cause in [
            (b"+ 0x10\n", "-:2: the size is missing"),
            (b"+ 0x10 20\n", "-:2: the size '20' is not a hex number"),
            (b"> 0x10 0x20\n", "-:2: a '<' line must come before"),
            (b"< 0x10\n- 0x20\n", "-:3: a '>' line must follow"),
            (b"alloc a 1\n", "-:2: unexpected 'alloc'"),
        ]:
            self.assertIn(cause, refusal(b"= Start\n" + lines))


class Reserve(unittest.TestCase):
    def reserve(self, workload):
        return summary(workload.encode())["recommended_reserve"]

    def test_no_atomic_request_needs_no_reserve(self):
        self.assertEqual(self.reserve("alloc a 1M\n"), 0)

    def test_the_reserve_is_twice_the_largest_atomic_chunk(self):
        self.assertEqual(self.reserve(f"alloc a {K * K - 8} atomic\n"), 2048 * K)
        self.assertEqual(self.reserve("alloc a 1M atomic\n"), 2112 * K)
        self.assertEqual(self.reserve("alloc a 16 align=1M atomic\n"), 2112 * K)

    def test_the_reserve_is_four_thirds_of_the_atomic_peak(self):
        burst = "".join(f"alloc {i} {32 * K - 8} atomic\n" for i in range(96))
        frees = "".join(f"free {i}\n" for i in range(96))
        self.assertEqual(self.reserve(burst + frees + burst), 4096 * K)

    def test_a_growing_block_counts_twice_and_a_shrinking_one_not_at_all(self):
        self.assertEqual(summary(b"alloc a 1016 atomic\nrealloc a 2040 atomic\n")["peak_atomic"],
                         3 * K)
        self.assertEqual(self.reserve("alloc a 1M\nrealloc a 512K atomic\n"), 0)


class Scale(unittest.TestCase):
    """These run the plain build: the sanitizers have memory needs of their own."""

    def play(self, pieces):
        with subprocess.Popen([PLAIN, "run", "--dry-run", "-"], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as process:
            assert process.stdin and process.stdout
            peak = 0
            try:
                for piece in pieces:
                    process.stdin.write(piece)
                with open(f"/proc/{process.pid}/status") as status:
                    peak = next((int(line.split()[1]) for line in status if "VmHWM" in line), 0)
            except BrokenPipeError:
                pass
            process.stdin.close()
            return process.stdout.read().decode(), peak

    def test_memory_follows_the_live_blocks(self):
        output, peak_kib = self.play(
            b"".join(b"alloc %d 64\nfree %d\n" % (i, i) for i in range(first, first + 1000))
            for first in range(0, 1000000, 1000))
        self.assertIn("2000000 (1000000 alloc", output)
        self.assertTrue(0 < peak_kib < 10 * K, peak_kib)

    def test_too_many_live_ids_are_refused(self):
        output, _ = self.play(b"".join(b"alloc %d 1\n" % i for i in range(first, first + 1000))
                              for first in range(0, 4200000, 1000))
        self.assertEqual(output, "-:4194305: more than the limit of 4194304 IDs are live\n")

    def test_running_out_of_memory_is_an_error_and_no_crash(self):
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"".join(b"alloc %d 1\n" % i for i in range(600000)))
            file.flush()
            for limit in range(8 * M, 40 * M, 3 * M):
                done = subprocess.run(
                    [PLAIN, "run", "--dry-run", file.name], capture_output=True, text=True,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
                self.assertEqual(done.returncode, 1, (limit, done.stderr))
                self.assertRegex(done.stderr, r"\Aptpoolctl: out of memory.*\n\Z")

    def test_an_endless_line_is_refused(self):
        output, _ = self.play(iter(lambda: b"x" * 4096, None))
        self.assertIn("-:1: the line is longer", output)


class Programs(unittest.TestCase):
    def test_a_recording_copes_with_failures_and_gaps(self):
        recording = subprocess.check_output([BUILD / "record-calls"])
        self.assertEqual(recording.decode().splitlines(), [
            "format 1", "cpu 0", "alloc 1 100", "alloc 2 64 align=256 atomic",
            "cpu 2", "realloc 1 300", "realloc 1 200",
            "# failed: realloc 9000", "# failed: alloc 8000 atomic", "alloc 3 50",
            "cpu 0", "free 2", "alloc 4 32", "free 1",
            "alloc 5 1", "alloc 6 2", "free 5", "free 6", "free 3",
            "# operations=13 failed=2 unknown=2"])
        self.assertEqual(summary(recording)["live_requested"], 32)

    def test_trace_pages_are_read_in_either_byte_order(self):
        fields = [("s64 heap", 8, 8), ("u64 size", 16, 8), ("u32 offset", 24, 4),
                  ("u32 align", 28, 4), ("bool atomic", 32, 1)]
        text = ("name: ptpool_alloc\nID: 700\nformat:\n"
                "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" +
                "".join(f"\tfield:{name};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
                        for name, offset, size in fields) + '\nprint fmt: "%d", REC->size\n')
        for order, sign, header in [("little", "<", 1 << 5 | 9), ("big", ">", 9 << 27 | 1)]:
            events = b"".join(struct.pack(sign + "IH6xqQII?3x", header, 700, *call) for call in
                              [(3, 1500, 0x70, 64, True), (-1, 70000, 0, 0, False)])
            page = (struct.pack(sign + "QQ", 5, len(events)) + events).ljust(4096, b"\0")
            output = subprocess.check_output([BUILD / "record-pages", order, text], input=page)
            self.assertEqual(output.decode().splitlines()[2:],
                             ["alloc 1 1500 align=64 atomic", "# failed: alloc 70000"], order)

    def test_a_short_seeded_fuzz_run_finds_nothing(self):
        with tempfile.TemporaryDirectory() as corpus:
            done = subprocess.run(
                [BUILD / "fuzz-workload", "-seed=1", "-runs=2000",
                 f"-dict={TOOL_DIR}/tests/workload.dict", f"-artifact_prefix={BUILD}{os.sep}",
                 corpus, ROOT / "examples", WORKLOADS], capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])
