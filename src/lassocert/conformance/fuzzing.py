"""Searching for a small problem that a solver gets wrong. `check` never uses this: its cases are fixed."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from lassocert.conformance import protocol
from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.exchange import Ask
from lassocert.conformance.loading import as_solver
from lassocert.conformance.result import Result, Verdict, tally, tally_text
from lassocert.conformance.runner import run_case, tiers_of
from lassocert.conformance.solver import Solver
from lassocert.support.extras import require
from lassocert.support.progress import with_progress

LEVELS = ("core", "robust")
EXAMPLES, SECONDS = 3000, 50.0

# Nothing vouches that a random problem is ordinary, so a warning or a refusal is no fault here.
_FAULTS = ("wrong", "crashed", "timeout")


@dataclass(frozen=True, eq=False, repr=False)
class Search:
    solver: Solver
    counts: Mapping[Verdict, int]
    """The verdicts on the distinct problems tried."""
    seconds: float
    case: Case | None = None
    result: Result | None = None
    """The smallest failure found, which is on `case`."""

    @property
    def passed(self) -> bool:
        """A solver that answered nothing has not passed."""
        return self.result is None and bool(self.counts.keys() & {"right", "loose"})

    def __repr__(self) -> str:
        counts = tally_text(self.counts)
        tried = f"{sum(self.counts.values())} problems in {self.seconds:.1f} s: {counts or 'none judged'}"
        if self.case is None or self.result is None:
            return (
                f"{self.solver.name}: {'no fault found' if self.passed else 'no answer to judge'} ({tried})"
            )
        n, p = self.case.request.X.shape
        found = f"{self.result.verdict} on a {n} x {p} problem"
        return f"{self.solver.name}: {found} ({tried})\n{self.result.reason}"


def fuzz(
    solver: Any,
    *,
    level: str = "robust",
    tier: str | None = None,
    convention: str | None = None,
    examples: int = EXAMPLES,
    seconds: float = SECONDS,
    seed: int = 0,
    ask: Ask | None = None,
    progress: bool | None = None,
) -> Search:
    """Draw up to `examples` problems, and shrink the first that is wrong, crashes or hangs.

    No problem is started after `seconds`. `robust` adds units and offsets. The rest is as for `check`.
    """
    if level not in LEVELS:
        raise ValueError(f"there is no level {level!r} to fuzz; choose from {', '.join(LEVELS)}")
    if examples < 1 or not 0 < seconds < math.inf:
        raise ValueError("examples and seconds must be positive and finite")
    hypothesis = require("hypothesis", "fuzz")
    described = as_solver(solver)
    if convention is not None:
        described = replace(described, convention=convention)
    stages = list(_stages(described, level, tiers_of(described, tier)))
    settings = hypothesis.settings(
        max_examples=math.ceil(examples / len(stages)),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        database=None,
        derandomize=False,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    started, trials = time.monotonic(), _Trials(described, ask, time.monotonic() + seconds)
    for index, strategy in enumerate(with_progress(stages, len(stages), described.name, progress)):
        trials.share_time(len(stages) - index)
        with contextlib.suppress(hypothesis.errors.NoSuchExample, _OutOfTime):
            hypothesis.find(strategy, trials.fails, settings=settings, random=Random(f"{seed} {index}"))
        if trials.smallest:
            break
    counts = tally(trials.verdicts.values())
    return Search(described, counts, time.monotonic() - started, *(trials.smallest or ()))


def _stages(solver: Solver, level: str, tiers: list[str]) -> Iterator[Any]:
    """Strategies for (case, tier), the plainest and smallest first: those make the best reports."""
    from hypothesis import strategies as st

    from lassocert.strategies import problems

    plain = [name for name in solver.options if name == "fit_intercept"]
    fixed = {name: value for name, value in solver.fixed.items() if name not in solver.options}
    stages = [("core", plain, 4, 3), ("core", solver.options, 4, 3), ("core", solver.options, 8, 6)]
    for name, options, rows, columns in stages + [("robust", solver.options, 6, 4)] * (level == "robust"):
        drawn = problems(options, max_rows=rows, max_columns=columns, units=name == "robust", **fixed)
        formats = [None, "csc", "csr"] if solver.sparse and options is not plain else [None]
        yield st.tuples(
            st.builds(_as_case, drawn, st.just(name), st.sampled_from(formats)), st.sampled_from(tiers)
        )


def _as_case(problem: Any, level: str, sparse: str | None) -> Case:
    data = problem.X, problem.y, problem.lam
    return case("fuzz/random", level, "any fault", *data, sparse=sparse, **problem.options)


class _OutOfTime(BaseException):
    """Not an Exception, which Hypothesis would take for a failure and shrink."""


@dataclass
class _Trials:
    solver: Solver
    ask: Ask | None
    deadline: float
    stage_deadline: float = math.inf
    verdicts: dict[bytes, Verdict] = field(default_factory=dict)
    """Many draws give the same problem. Asking once also hides an erratic solver from Hypothesis."""
    smallest: tuple[Case, Result] | None = None

    def share_time(self, stages_left: int) -> None:
        self.stage_deadline = time.monotonic() + (self.deadline - time.monotonic()) / stages_left

    def fails(self, drawn: tuple[Case, str]) -> bool:
        if time.monotonic() > (self.deadline if self.smallest else self.stage_deadline):
            raise _OutOfTime
        candidate, tier = drawn
        key = protocol.line(protocol.question(candidate.request, tier))
        if key not in self.verdicts:
            result = run_case(self.solver, candidate, tier, self.ask)
            self.verdicts[key] = result.verdict
            if result.verdict in _FAULTS and (
                not self.smallest or _size(candidate) <= _size(self.smallest[0])
            ):
                self.smallest = candidate, result
        return self.verdicts[key] in _FAULTS


def _size(candidate: Case) -> int:
    return candidate.request.X.size
