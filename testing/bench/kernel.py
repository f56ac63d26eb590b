# SPDX-License-Identifier: GPL-2.0
"""The measurements in a kernel. Each part is a shell script that prints raw results."""
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from plan import GROWTH, KERNEL_PEERS, KIB, LOADS, PATTERNS, ROOT, TRIES

PROLOGUE = """\
set -e
report() { sed "s/^/$1 /" result; }
measure() {
    label=$1 file=$2
    shift 2
    for setting; do
        printf %s "${setting#*=}" >"/sys/module/ptpool_bench/parameters/${setting%%=*}"
    done
    cat "/sys/kernel/debug/ptpool_bench/$file" >result || { echo "$label: failed" >&2; exit 1; }
    report "$label"
}
"""
COUNTED = "init_on_alloc=0 mitigations=off"


@dataclass
class Script:
    seed: int
    traces: list[str]
    text: str = PROLOGUE

    def measure(self, section: str, case: str, subject: str, file: str, **settings: object) -> None:
        settings.update(subject=subject, seed=self.seed)
        words = " ".join(f"{key}={value}" for key, value in settings.items())
        self.text += f"measure '{section} {case} {subject}' {file} {words}\n"

    def device(self, section: str, case: str) -> None:
        self.text += f"./device {case} >result\nreport '{section} {case} ptpool'\n"

    def loads(self, steps: int, peers: tuple[str, ...] = KERNEL_PEERS) -> None:
        for load in LOADS:
            for subject in ("empty", "ptpool", *peers):
                slow = subject == "gen_pool" and load.slots > 1
                self.measure("load", load.name, subject, "load", **load.parameters(),
                             steps=min(steps, 3000) if slow else steps)

    def tenfold(self, steps: int) -> None:
        for load in LOADS:
            for subject in ("empty", "ptpool"):
                self.measure("tenfold", load.name, subject, "load", **load.parameters(10),
                             steps=steps)

    def replays(self) -> None:
        for trace in self.traces:
            for subject in ("empty", "ptpool", "kvmalloc"):
                self.measure("trace", trace, subject, "trace", trace=f"{trace}.packed")
        self.measure("copy", "-", "ptpool", "copy")

    def footprint(self) -> None:
        for name in GROWTH:
            self.measure("growth", name, "ptpool", "trace", trace=f"{name}.packed")
        for name in ("phases", "overlapping_phases"):
            self.measure("phases", name, "ptpool", name, slots=20000, steps=200000, min_size=16,
                         octaves=0)

    def patterns(self) -> None:
        for name in PATTERNS:
            self.measure("bound", name, "ptpool", name)

    def tries(self, tries: list[tuple[int, int]]) -> None:
        for size, arenas in tries:
            self.measure("tries", f"{size}x{arenas}", "ptpool", "tries", min_size=size,
                         threads=arenas)

    def ioctls(self) -> None:
        self.device("ioctl", "single")
        self.device("ioctl", "batch")

    def throughput(self, steps: int) -> None:
        for _ in range(5):
            for load in LOADS[1:3]:
                for subject in ("ptpool", "kmalloc"):
                    for name, file, threads in (("one", "parallel", 1), ("two", "parallel", 2),
                                                ("handover", "handover", 2)):
                        self.measure(name, load.name, subject, file, **load.parameters(),
                                     steps=steps, threads=threads)
            self.ioctls()


def run_in_guest(script: Script, stage: Path, log: Path, kernel: str, *options: str) -> str:
    return subprocess.check_output(
        [str(ROOT / "testing/guest/run"), "--kernel", kernel, "--extras", "bench",
         "--copy", f"{stage}/.", "--log", str(log), "--memory", "4096", *options],
        input="insmod /modules/ptpool_bench.ko || exit\n" + script.text, text=True)


def plan_guest(part: str, script: Script, peers: bool) -> list[str]:
    """Fills in the script, and returns the options of its guest."""
    if part == "quick":
        script.loads(50000, KERNEL_PEERS if peers else ())
        script.replays()
    elif part == "count":
        script.device("idle", "idle")
        script.loads(200000)
        script.replays()
        script.tenfold(200000)
        script.footprint()
        script.ioctls()
    elif part == "zeroed":
        script.loads(5000)
        script.replays()
        return ["--icount", "--append", "init_on_alloc=1 mitigations=off"]
    elif part == "bound":
        script.device("idle", "idle")
        script.patterns()
        script.tries([pattern for pattern in TRIES if pattern[1] == 1])
        # The clock counts every CPU's instructions, so the others come late and are kept idle.
        for cpu in (14, 15, 16):
            script.text += f"echo 1 >/sys/devices/system/cpu/cpu{cpu}/online\n"
        script.tries([pattern for pattern in TRIES if pattern[1] > 1])
        return ["--icount", "--cpus", "17", "--append",
                f"{COUNTED} maxcpus=1 isolcpus=1-16 nowatchdog lpj=4000000"]
    elif part == "threads":
        script.throughput(100000)
        return ["--cpus", "2", "--append", COUNTED]
    return ["--icount", "--append", COUNTED]


def plan_hardware(script: Script, cpus: int) -> None:
    script.device("idle", "idle")
    script.loads(200000)
    script.replays()
    script.tenfold(200000)
    script.footprint()
    if "PREEMPT_RT" not in os.uname().version:
        script.patterns()
        script.tries([(size, arenas) for size, arenas in TRIES
                      if size == 512 * KIB and arenas <= cpus])
    if cpus > 1:
        script.throughput(2000000)


def loading(script: Script) -> str:
    """The script, between loading and unloading the modules."""
    return f"""\
insmod ptpool.ko || exit
trap 'rm -f result; rmmod ptpool' EXIT
insmod ptpool_bench.ko || exit
trap 'rm -f result; rmmod ptpool_bench ptpool' EXIT
trap 'exit 130' INT TERM
{script.text}"""


def run_on_hardware(script: Script, stage: Path) -> str:
    """Loads the modules into the running kernel."""
    subprocess.run(["make", "-s", "-C", ROOT, "module", "PTPOOL_EXTRAS=bench"], check=True)
    (stage / "ptpool.ko").symlink_to(ROOT / "ptpool.ko")
    (stage / "ptpool_bench.ko").symlink_to(ROOT / "testing/bench/ptpool_bench.ko")
    plan_hardware(script, os.cpu_count() or 1)
    (stage / "script").write_text(loading(script))
    as_root = ["sudo"] if os.geteuid() else []
    return subprocess.check_output([*as_root, "sh", "script"], cwd=stage, text=True)
