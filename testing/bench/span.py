# SPDX-License-Identifier: GPL-2.0
"""The footprint of a simulated pool, beside the span of glibc's heap."""
from host import call, make
from plan import BUILD
from stage import Stage

NO_TCACHE = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def weigh(stage: Stage) -> str:
    make("footprint", "span")
    lines = []
    for case in stage.cases:
        packed = stage.folder / f"{case.name}.all"
        lines.append(f"footprint {case.name} glibc "
                     + call([BUILD / "bin/span", packed], NO_TCACHE))
        # A recorded trace may name CPUs.
        cpus = case.cpus if case.ops else 64
        for label, arenas in [("ptpool", 0)] + [("one-arena", 1)] * (case.cpus > 1):
            lines.append(f"footprint {case.name} {label} "
                         + call([BUILD / "bin/footprint", packed, cpus, arenas, case.limit]))
    return "".join(lines)
