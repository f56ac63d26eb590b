# SPDX-License-Identifier: GPL-2.0
"""Raw results: a line for each, "SECTION CASE SUBJECT KEY=VALUE...", with integer values."""
from statistics import median, quantiles

Row = dict[str, int]


class Results:
    """Those of one part of the benchmark."""

    def __init__(self, text: str = "") -> None:
        self.rows: dict[tuple[str, str, str], list[Row]] = {}
        for line in text.splitlines():
            section, case, subject, *words = line.split()
            row = {key: int(value) for key, value in (word.split("=") for word in words)}
            self.rows.setdefault((section, case, subject), []).append(row)

    def cases(self, section: str) -> list[str]:
        return list(dict.fromkeys(key[1] for key in self.rows if key[0] == section))

    def subjects(self, *sections: str) -> list[str]:
        return list(dict.fromkeys(key[2] for key in self.rows
                                  if key[0] in sections and key[2] != "empty"))

    def all(self, section: str, case: str, subject: str = "ptpool") -> list[Row]:
        return self.rows.get((section, case, subject), [])

    def one(self, section: str, case: str, subject: str = "ptpool") -> Row:
        return self.rows[section, case, subject][0]

    def median(self, section: str, case: str, key: str) -> float:
        return median(row[key] for row in self.all(section, case))

    def ratios(self, case: str) -> list[float]:
        """The three quartiles of ptpool's time over kmalloc's, each ratio being from one turn."""
        return quantiles((row["ptpool"] / row["kmalloc"] for row in self.all("time", case)),
                         method="inclusive")

    def fastest(self, section: str, case: str, subject: str = "ptpool",
                key: str = "total") -> float:
        """The cost of a step in the best run, with the loop."""
        return min(row[key] / row["steps"] for row in self.all(section, case, subject))

    def typical(self, section: str, case: str, subject: str, key: str) -> float:
        """That in the median run. On a shared host, the best one is a matter of luck."""
        return median(row[key] / row["steps"] for row in self.all(section, case, subject))

    def mean(self, section: str, case: str, subject: str = "ptpool", key: str = "total") -> float:
        """The cost of a step, less that of the empty loop."""
        return self.fastest(section, case, subject, key) - self.fastest(section, case, "empty")

    def spread(self, section: str, case: str, subject: str) -> list[int]:
        """The median, 99.9th percentile and worst step, less the loop and the clock."""
        row, empty = self.one(section, case, subject), self.one(section, case, "empty")
        return [row[key] - empty["median"] for key in ("median", "p999", "worst")]
