"""What the reports share."""

import re
from pathlib import Path


def table(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def machine():
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"Measured in one run on {len(processors)} cores ({processors[0]})."
