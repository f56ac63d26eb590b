# SPDX-License-Identifier: GPL-2.0
"""The measurements in a kernel. Each part is a shell script that prints raw results."""
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cases import GROWTH, GUEST_CPUS
from host import make
from plan import BUILD, GUEST_LOADS, HOLES, MISTAKES, PATTERNS, ROOT, Load
from stage import Stage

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
PLAIN = "init_on_alloc=0 mitigations=off"
ZEROED = "init_on_alloc=1 mitigations=off"
# The clock counts every CPU's instructions, so the others come late and are kept idle.
ONE_BUSY_CPU = "maxcpus=1 nowatchdog lpj=4000000"


@dataclass
class Script:
    stage: Stage
    text: str = PROLOGUE

    @property
    def guest_loads(self) -> list[Load]:
        return [load for load in self.stage.loads if load in GUEST_LOADS]

    def measure(self, section: str, case: str, label: str, file: str, **settings: object) -> None:
        settings = {"subject": label, "seed": self.stage.seed, **settings}
        words = " ".join(f"{key}={value}" for key, value in settings.items())
        self.text += f"measure '{section} {case} {label}' {file} {words}\n"

    def device(self, section: str, case: str) -> None:
        if not (self.stage.folder / "device").exists():
            make("device")
            shutil.copy(BUILD / "bin/device", self.stage.folder)
        self.text += f"./device {case} >result\nreport '{section} {case} ptpool'\n"

    def bring_online(self, cpu: int) -> None:
        self.text += f"echo 1 >/sys/devices/system/cpu/cpu{cpu}/online\n"

    def loads(self, steps: int, *peers: str) -> None:
        for load in self.guest_loads:
            for subject in () if load.handover else ("empty", "ptpool", *peers):
                slow = subject == "gen_pool" and load.slots > 1
                self.measure("load", load.name, subject, "load", **load.parameters(),
                             steps=min(steps, 3000) if slow else steps)

    def handovers(self, file: str, steps: int, *peers: str) -> None:
        for load in self.guest_loads:
            for subject in ("empty", "ptpool", *peers) if load.handover else ():
                self.measure("load", load.name, subject, file, **load.parameters(), steps=steps)

    def replays(self) -> None:
        for trace in self.stage.traces:
            for subject in ("empty", "ptpool", "kvmalloc"):
                self.measure("trace", trace, subject, "trace", trace=f"{trace}.calls")

    def growth(self) -> None:
        for case in GROWTH:
            self.measure("growth", case.name, "ptpool", "trace", trace=f"{case.name}.calls")
        self.measure("copy", "-", "ptpool", "copy")

    def footprint(self) -> None:
        for case in self.stage.cases:
            runs = [("ptpool", "ptpool", 0), *[("one-arena", "ptpool", 1)] * (case.cpus > 1),
                    ("kvmalloc", "kvmalloc", 0)]
            for label, subject, arenas in runs if case.in_guest else ():
                self.measure("sample", case.name, label, "footprint", subject=subject,
                             trace=f"{case.name}.all", arenas=arenas, limit=case.limit)
                self.text += f"tail -n 1 result | sed 's/^/footprint {case.name} {label} /'\n"

    def bounds(self) -> None:
        for name in PATTERNS:
            self.measure("bound", name, "ptpool", name)
        for holes in HOLES:
            self.measure("holes", str(holes), "ptpool", "holes", slots=holes)

    def mistakes(self) -> None:
        for name in MISTAKES:
            self.measure("mistake", name, "ptpool", "mistake", mistake=name)
        self.measure("latency", "-", "ptpool", "latency")

    def ioctls(self) -> None:
        self.device("ioctl", "single")
        self.device("ioctl", "batch")

    def throughput(self, steps: int) -> None:
        for load in self.guest_loads:
            for subject in ("ptpool", "kmalloc") if load.name in ("small", "mixed") else ():
                for threads, name in enumerate(("one", "two"), 1):
                    self.measure(name, load.name, subject, "parallel", **load.parameters(),
                                 steps=steps, threads=threads)


def run_in_guest(script: Script, log: Path, kernel: str, *options: str) -> str:
    return subprocess.check_output(
        [str(ROOT / "testing/guest/run"), "--kernel", kernel, "--extras", "bench",
         "--copy", f"{script.stage.folder}/.", "--log", str(log), "--memory", "4096",
         "--timeout", "1800", *options],
        input="insmod /modules/ptpool_bench.ko || exit\n" + script.text, text=True)


def plan_count(script: Script, zeroed: bool) -> list[str]:
    steps = 8192 if zeroed else 102400
    peers = ["kmalloc"] if zeroed else ["kmalloc", "kvmalloc"]
    if not zeroed:
        script.device("idle", "idle")
    script.loads(steps, *peers, *["gen_pool"] * (not zeroed))
    # The guest's own background work can add a third to a short run, so the better of two counts.
    script.loads(steps, *peers)
    script.replays()
    script.growth()
    if not zeroed:
        script.ioctls()
    script.bring_online(1)
    for _ in range(2):
        script.handovers("turns", min(steps, 32768), "kmalloc")
    return ["--icount", "--cpus", "2", "--append",
            f"{ZEROED if zeroed else PLAIN} {ONE_BUSY_CPU} isolcpus=1"]


def plan_timed(script: Script, steps: int, cpus: int) -> None:
    """The subjects take turns, so that a busy spell of the machine hits them all."""
    script.growth()
    for _ in range(5):
        script.loads(steps, "kmalloc")
        script.replays()
        if cpus > 1:
            script.handovers("handover", steps, "kmalloc")
            script.throughput(steps)
        script.ioctls()


def plan_guest(part: str, script: Script) -> list[str]:
    """Fills in the script, and returns the options of its guest."""
    if part == "bound":
        script.device("idle", "idle")
        script.bounds()
        script.mistakes()
        # The CPUs that never come online tell what each adds to an idle pool.
        return ["--icount", "--cpus", "17", "--append", f"{PLAIN} {ONE_BUSY_CPU}"]
    if part == "footprint":
        script.footprint()
        script.text += "sh cgroup.sh >result\nreport 'cgroup - ptpool'\n"
        return ["--cpus", str(GUEST_CPUS), "--append", PLAIN,
                "--copy", str(ROOT / "testing/bench/cgroup.sh")]
    if part == "threads":
        for _ in range(5):
            script.throughput(100000)
            script.ioctls()
        return ["--cpus", "2", "--append", PLAIN]
    if part.startswith("timed"):
        zeroed = part.endswith("zeroed")
        plan_timed(script, 51200 if zeroed else 512000, 2)
        return ["--kvm", "--cpus", "2", "--append", ZEROED if zeroed else PLAIN]
    return plan_count(script, part.endswith("zeroed"))


def plan_hardware(script: Script, cpus: int) -> None:
    script.device("idle", "idle")
    plan_timed(script, 204800, cpus)
    if "PREEMPT_RT" not in os.uname().version:
        script.bounds()


def loading(script: Script) -> str:
    """The script, between loading and unloading the modules."""
    return f"""\
insmod ptpool.ko || exit
trap 'rm -f result; rmmod ptpool' EXIT
insmod ptpool_bench.ko || exit
trap 'rm -f result; rmmod ptpool_bench ptpool' EXIT
trap 'exit 130' INT TERM
{script.text}"""


def run_on_hardware(script: Script) -> str:
    """Loads the modules into the running kernel."""
    folder = script.stage.folder
    subprocess.run(["make", "-s", "-C", ROOT, "module", "PTPOOL_EXTRAS=bench"], check=True)
    (folder / "ptpool.ko").symlink_to(ROOT / "ptpool.ko")
    (folder / "ptpool_bench.ko").symlink_to(ROOT / "testing/bench/ptpool_bench.ko")
    plan_hardware(script, os.cpu_count() or 1)
    (folder / "script").write_text(loading(script))
    as_root = ["sudo"] if os.geteuid() else []
    return subprocess.check_output([*as_root, "sh", "script"], cwd=folder, text=True)
