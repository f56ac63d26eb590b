# SPDX-License-Identifier: GPL-2.0
"""Follows each piece of the advice of "why" on seeded random workloads.

ADVICE_SEEDS=N in the environment tries more of them.
"""

import collections
import json
import os
import random
import subprocess
import unittest
from collections.abc import Callable
from dataclasses import dataclass, replace

from harness import PLAIN, K, M, shell, simulate

SEEDS = int(os.environ.get("ADVICE_SEEDS", 60))


@dataclass(frozen=True)
class Block:
    size: int
    align: int
    cpu: int
    freed_after: int | None  # the number of the block after whose alloc it is freed


@dataclass(frozen=True)
class Load:
    blocks: list[Block]
    options: tuple[str, ...]
    heap_size: int
    ending: str

    def text(self):
        frees, lines, cpu = collections.defaultdict(list), [], 0
        for number, block in enumerate(self.blocks):
            frees[block.freed_after].append(number)
            lines += [f"cpu {block.cpu}"] * (block.cpu != cpu)
            cpu = block.cpu
            lines.append(f"alloc {number} {block.size} align={block.align}")
            lines += [f"free {freed}" for freed in frees.pop(number, [])]
        last = [freed for after in frees if after is not None for freed in frees[after]]
        return "\n".join(lines + [f"free {freed}" for freed in last]) + "\n" + self.ending

    def all_options(self):
        return *self.options, "--heap-size", str(self.heap_size), "--no-confirm"

    def mapped(self, then="trim\n"):
        return json.loads(subprocess.check_output(
            [PLAIN, "run", "--simulate", "--json", *self.all_options(), "-"], text=True,
            input=self.text() + then))["mapped"]


def random_load(seed):
    chance = random.Random(seed)
    least, most = chance.choice([(8, 40), (16, 400), (500, 3600), (2000, 2000), (16, 20 * K),
                                 (4 * K, 4 * K), (8 * K, 60 * K), (64, 700 * K)])
    count = min(30000, chance.randint(2 * M, 12 * M) * 2 // (least + most))
    align = chance.choice([16] * 6 + [64, 512, 4 * K])
    count = min(count, 12 * M // align)
    aligned = chance.choice([1, 1, 0.3])
    survival = chance.choice([0, 0.005, 0.03, 0.1, 0.3, 0.5, 0.7, 1, 1])
    lifetime = chance.choice([count // 5, count, 100 * count])
    cpus = chance.choice([1, 1, 4])
    blocks = [Block(size=round(least * (most / least) ** chance.random()),
                    align=align if chance.random() < aligned else 16,
                    cpu=number // 300 % cpus,
                    freed_after=(None if chance.random() < survival else
                                 number + chance.randint(0, lifetime)))
              for number in range(count)]
    options = chance.choice([(), (), (), ("--classic",), ("--reserve", "256K"), ("--red-zone",)])
    return Load(blocks, options, chance.choice([0, 0, 0, 0, 256 * K, 8 * M]),
                chance.choice(["", "", "trim\n", "wait 0.5\n", "wait 5\n"]))


def tiny_blocks(seed):
    chance = random.Random(seed)
    return Load([Block(chance.randint(1, 56), 16, 0, None)
                 for _ in range(chance.randint(30000, 50000))], (), 0, "")


def aligned_survivors(seed):
    chance = random.Random(seed)
    return Load([Block(chance.randint(1, 200), 4 * K, 0, None if chance.random() < 0.28 else 2000)
                 for _ in range(2000)], (), 0, "")


def survivors(load):
    return [block for block in load.blocks if block.freed_after is None]


def with_survivors_apart(load):
    # A block of one byte that is freed at once keeps the others' numbers and lifetimes.
    rest = [replace(block, size=1, align=16, freed_after=number)
            if block.freed_after is None else block for number, block in enumerate(load.blocks)]
    return replace(load, blocks=rest).mapped() + Load(survivors(load), (), 0, "").mapped()


def with_arrays(load):
    blocks = list(load.blocks)
    kept = [number for number, block in enumerate(blocks) if block.freed_after is None]
    for first in range(0, len(kept), 16):
        numbers = kept[first:first + 16]
        size = sum(blocks[number].size for number in numbers)
        for number in numbers[1:]:
            blocks[number] = replace(blocks[number], size=1, freed_after=number)
        blocks[numbers[0]] = replace(blocks[numbers[0]], size=size)
    return replace(load, blocks=blocks).mapped()


# What the pool maps once the advice has been followed.
FOLLOW: dict[str, Callable[[Load], int]] = {
    "trim": Load.mapped,
    "relocate": lambda load: load.mapped("relocate\ntrim\n"),
    "separate-survivors": with_survivors_apart,
    "align-less": lambda load: replace(
        load, blocks=[replace(block, align=16) for block in load.blocks]).mapped(),
    "smaller-heaps": lambda load: replace(load, heap_size=0).mapped(),
    "larger-blocks": with_arrays,
}


def all_advice(result):
    return [result["advice"], *result["more_advice"]]


class Savings(unittest.TestCase):
    def test_three_quarters_of_each_named_saving_come(self):
        followed = set()
        for seed in range(SEEDS):
            load = {0: tiny_blocks, 1: aligned_survivors}.get(seed % 30, random_load)(seed)
            result = simulate(load.text(), *load.all_options(), "--why")["why"]
            for advice in all_advice(result):
                action = advice["action"]
                if action in ("none", "free-blocks"):
                    continue
                followed.add(action)
                # Other advice gets no credit for what a trim alone gives.
                before = result["mapped"] if action == "trim" else load.mapped()
                with self.subTest(seed=seed, action=action):
                    self.assertGreaterEqual(before - FOLLOW[action](load), 0.75 * advice["saving"])
        self.assertEqual(followed, set(FOLLOW))


def bursts(seed):
    chance, lines = random.Random(seed), []
    atomic, most = chance.choice([0, 0.5, 1]), chance.choice([2 * K, 16 * K, 100 * K])
    for _ in range(3):
        count = chance.randint(M, 3 * M) * 2 // most
        lines += [f"alloc {number} {chance.randint(1, most)}" +
                  " atomic" * (chance.random() < atomic) for number in range(count)]
        lines += [f"free {number}" for number in chance.sample(range(count), count)]
    return "\n".join(lines) + "\n"


def first_failure(workload, settings, machine):
    """Returns the advice after the first request that fails, or None."""
    options = [word for name, size in settings.items() for word in (f"--{name}", str(size))]
    done = subprocess.run([PLAIN, "run", "--simulate", "--no-confirm", "--why", *options, *machine,
                           "-"], input=workload, text=True, capture_output=True)
    assert done.returncode == 0 or "cannot get" in done.stderr, done.stderr
    return done.stdout.split("What helps most: ")[1] if done.returncode else None


class Failures(unittest.TestCase):
    def test_raising_the_setting_that_is_named_stops_the_failures(self):
        raised = collections.Counter[str]()
        for seed in range(SEEDS // 3):
            chance, workload = random.Random(seed), bursts(seed)
            machine = ["--fail-atomic-pages"] * (seed % 2)
            settings = {"reserve": chance.choice([0, 64 * K, 256 * K]),
                        "limit": chance.choice([0, 512 * K, M])}
            enough = simulate(workload)
            self.assertTrue(enough["confirmed"])
            named: list[str] = []
            while advice := first_failure(workload, settings, machine):
                name = "limit" if advice.startswith("Raise the limit") else "reserve"
                self.assertIn(name, advice.split(".")[0])
                self.assertNotIn(name, named, f"seed {seed}: it was raised already")
                named.append(name)
                settings[name] = enough[f"recommended_{name}"]
                if settings["limit"] and settings["limit"] < settings["reserve"]:
                    settings["limit"] = enough["recommended_limit"]
            raised.update(named)
        self.assertEqual(set(raised), {"limit", "reserve"})

    def test_a_change_of_the_setting_ends_its_advice(self):
        for options, line, change, action in [
            (("--limit", "1M"), "alloc a 2M", "--limit 4M", "raise-limit"),
            (("--limit", "1M"), "alloc a 2M atomic", "--limit 0", "raise-limit"),
            (("--fail-atomic-pages",), "alloc a 9M atomic", "--reserve 20M", "raise-reserve"),
        ]:
            output = shell(f"{line}\nwhy --json\nset {change}\n{line}\nwhy --json\nwhy\n",
                           *options, status=1)[0]
            before, after = [json.loads(line) for line in output.splitlines() if line[:1] == "{"]
            self.assertEqual(before["advice"]["action"], action)
            self.assertNotIn(action, [advice["action"] for advice in all_advice(after)])
            self.assertEqual([after["failures"][0][key] for key in ("count", "recent")], [1, 0])
            self.assertIn("before the settings were changed", output)

    def test_another_setting_or_the_same_value_does_not(self):
        for options, line, change, action in [
            (("--limit", "1M"), "alloc a 2M", "--limit 1M", "raise-limit"),
            (("--fail-atomic-pages",), "alloc a 9 atomic", "--limit 8M", "raise-reserve"),
        ]:
            output = shell(f"{line}\nset {change}\nwhy --json\n", *options, status=1)[0]
            self.assertEqual(json.loads(output.splitlines()[-1])["advice"]["action"], action)
