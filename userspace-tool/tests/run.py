# SPDX-License-Identifier: GPL-2.0
"""Runs the tests in this folder, or those whose name holds an argument, and prints TAP."""

import sys
import unittest
from collections.abc import Iterator
from pathlib import Path


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from flatten(test)
        else:
            yield test


def main() -> int:
    tests = list(flatten(unittest.defaultTestLoader.discover(str(Path(__file__).parent))))
    tests = [test for test in tests if any(part in test.id() for part in sys.argv[1:] or [""])]
    failed = not tests
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        for case, trace in result.errors + result.failures:
            for line in f"{case}\n{trace}".splitlines():
                print(f"# {line}")
        failed |= not result.wasSuccessful()
        verdict = "ok" if result.wasSuccessful() else "not ok"
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        name = test.id().split(".")[-1].removeprefix("test_").replace("_", " ")
        print(f"{verdict} {number} - {name}{skip}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
