"""Writing reports/timings.md."""

from pathlib import Path

from benchmarks.tables import machine, table
from benchmarks.timings import commands
from benchmarks.timings.functions import TABLES, VARIANTS

REPORT = Path(__file__).parents[2] / "reports" / "timings.md"
HEADER = """# What each option and command costs

Made by `pytest benchmarks/test_timings.py`, which needs R with glmnet. {machine}

## Functions

The data is `latent_factors` in `tests/datasets.py`, stored by rows, with an intercept and lam = lambda_max /
10. Paths and 5-fold cross-validation take 20 values down to that lam; `exact_path` always stops at lambda_max
/ 10. Times include building the `Problem`. The plain case is in milliseconds, and each other row is a
multiple of it, in bold above 3x (30x for ten times the data). "Memory" is the peak that `solve` allocates,
over the size of X.
"""
REASONS = """Where an option costs more than 3x:

- **lam near 0** makes every coefficient non-zero. Solving on k non-zeros takes n k² + k³ operations, where
  the plain case takes a few passes of n p.
- **Unpenalised columns** need a proof that they are independent, which takes their Gram matrix.
- **CSR** is copied to CSC once the first pass cannot decide, since finding a better point needs columns.
- **Repeated columns** make the solution a set. Its exact description needs the rank of the tied columns.
- **standardize** makes the exact path's breakpoints irrational: sums of square roots, whose order must be
  proved.
"""


def write(seconds, notes):
    parts = [HEADER.format(machine=machine())]
    for functions, shape in TABLES:
        extras = ["Non-zeros", "Memory"] if "solve" in functions else ["Non-zeros"]
        rows = [
            [
                variant,
                *(_cell(seconds, name, shape, variant) for name in functions),
                *notes[shape, variant][: len(extras)],
            ]
            for variant in VARIANTS
        ]
        parts.append(table(["{:,} x {:,}".format(*shape), *functions, *extras], rows))
    in_seconds = {key: f"{value:.2f}" for key, value in seconds.items()}
    on_data = [
        [f"`{line}`", *(in_seconds[line, shape] for shape in commands.SHAPES)] for line in commands.ON_DATA
    ]
    parts += [
        REASONS,
        "## Commands\n\nSeconds for the whole process. DATA is the same data as a CSV file.\n",
        table(["Start-up", "Seconds"], [[name, in_seconds[name]] for name in notes["start-up"]]),
        table(["Command", "Seconds"], [[f"`{line}`", in_seconds[line]] for line in commands.ON_SOLVERS]),
        table(["Command", *("{:,} x {:,}".format(*shape) for shape in commands.SHAPES)], on_data),
    ]
    REPORT.write_text("\n".join(parts), encoding="utf-8")


def _cell(seconds, function, shape, variant):
    plain = seconds[function, shape, "plain"]
    if (function, shape, variant) not in seconds:
        return "undefined"
    if variant == "plain":
        return f"{float(f'{1000 * plain:.3g}'):g} ms"
    ratio = seconds[function, shape, variant] / plain
    return f"**{ratio:.1f}**" if ratio > (30 if variant.startswith("10x") else 3) else f"{ratio:.1f}"
