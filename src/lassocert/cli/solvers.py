"""List the solvers that `lassocert check NAME` knows, and how to get those that are missing.

Other packages add to the list through the entry point group "lassocert.solvers".
"""

import argparse
import subprocess
from importlib import metadata

_R_SECONDS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no flags."""


def run(args: argparse.Namespace) -> int:
    from lassocert.conformance import adapters

    rows, missing = [("SOLVER", "INSTALLED", "RUNS")], {}
    for name, known in adapters.KNOWN.items():
        version = _r_version(known.package) if known.source.endswith(".R") else _version(known.package)
        rows.append((name, f"{known.package} {version}" if version else "no", known.summary))
        if not version:
            missing[name] = known.how_to_get
    for name, point in adapters.registered().items():
        rows.append((name, f"{point.dist.name} {point.dist.version}" if point.dist else "yes", point.value))
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    for name, installed, summary in rows:
        print(f"{name:<{widths[0]}}  {installed:<{widths[1]}}  {summary}")
    if missing:
        print("\nTo get the rest:")
    for how in dict.fromkeys(missing.values()):
        print(f"  {', '.join(name for name in missing if missing[name] == how)}: {how}")
    return 0


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _r_version(package: str) -> str | None:
    """None unless R has both the package and jsonlite, which the protocol needs."""
    script = f"invisible(find.package('jsonlite')); cat(packageDescription('{package}')$Version)"
    command = ["Rscript", "--default-packages=utils", "-e", script]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=_R_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
