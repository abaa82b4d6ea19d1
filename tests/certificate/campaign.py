"""The soundness campaign: certificates of generated problems, held against exact arithmetic.

python -m tests.certificate.campaign 100000    writes reports/soundness.md
"""

import contextlib
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from gmpy2 import mpq
from joblib import Parallel, delayed

import lassocert as lc
from lassocert.certificate import design
from lassocert.certificate.duality import certificates
from lassocert.certificate.fold_grams import FoldGrams
from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.certificate.gram import gram, sweep_from_gram
from lassocert.problem.conventions import every_convention
from lassocert.problem.restating import restate
from lassocert.reference import solve_reference
from tests.certificate.generated import candidate, generate, streamed
from tests.certificate.rational import RationalProblem, claims, contradicted, ends, with_optimum

ROUTES = {
    "certify": "`certify`",
    "convention": "`certify` under a convention",
    "first": "Every dual point, from the pass that measures the columns",
    "later": "The same from a later pass",
    "gram": "The same from the Gram matrix",
    "folds": "The same from a Gram matrix shared between folds",
    "solve": "The fit of `solve`, by each method",
    "path": "The last fit of `solve_path`",
}
_CONVENTIONS = every_convention()[1:]
_DIGITS = 60


class Trial(NamedTuple):
    verdict: str
    how: str
    checked: Counter
    """Certificates, by route."""
    faults: list
    traits: list


def misses(certificate, other):
    """The claims on which two certificates for one answer cannot both be right."""
    return contradicted(certificate, claims(other))


def in_threads():
    """Shares out even the smallest X."""
    return mock.patch.multiple(design, _ENTRIES_PER_THREAD=1, thread_count=lambda: 3)


def optimum_of(truth):
    return (
        ends(truth.objective_bounds) if truth.exact_objective is None else (mpq(truth.exact_objective),) * 2
    )


def sweeps(problem, coef):
    """Each way to learn the residual at `coef`."""
    with contextlib.suppress(OutOfReach):
        frame = Frame(problem, coef)
        yield "first", frame, frame.first
        frame = Frame(problem)
        scaled, varying = frame.scaled(coef), frame.unit.nonzero()[0]
        yield "later", frame, frame.sweep(scaled)
        if len(varying):
            yield "gram", frame, sweep_from_gram(frame, frame.first, varying, gram(frame, varying), scaled)
        if len(varying) and not problem.is_sparse and problem.sample_weight is not None:
            weights = problem.sample_weight  # The rows without weight play the held-out fold.
            whole = Frame(replace(problem, sample_weight=np.where(weights, weights, weights.max())))
            fold_of = np.where(weights, 1 + np.arange(problem.n) % 2, 0)
            frame.known_gram = FoldGrams(whole, fold_of, 3).without(0, frame)
            if frame.known_gram is not None:
                matrix = gram(frame, varying)
                yield "folds", frame, sweep_from_gram(frame, frame.first, varying, matrix, scaled)


def attempts(problem, coef, intercept, tol):
    """Every float64 certificate, whether it decides or not."""
    for route, frame, sweep in sweeps(problem, coef):
        with contextlib.suppress(OutOfReach):  # A tolerance of 1 makes it try every dual point.
            for certificate in certificates(frame, frame.penalty(problem.lam), sweep, intercept, 1.0):
                yield route, replace(certificate, tol=tol)


def fits(rng, problem, tol):
    """A solver may refuse, but what it returns must be as it says."""
    method = rng.choice(["auto", "auto", "cd", "fista"])
    with contextlib.suppress(ArithmeticError, RuntimeError):
        if rng.random() < 0.3:
            start = rng.standard_normal(problem.p) if rng.random() < 0.3 else None
            yield "solve", lc.solve(problem, method, tol, warm_start=start, max_iter=100)
        elif rng.random() < 0.15:
            lams = [min(8 * problem.lam, sys.float_info.max), problem.lam]
            yield "path", lc.solve_path(problem, lams, tol=tol, progress=False)[1]


def under_a_convention(rng, problem, stored, tol):
    """A certificate and the facts, unless the convention is not defined on this problem."""
    convention = _CONVENTIONS[rng.integers(len(_CONVENTIONS))]
    try:
        exact = RationalProblem(problem, convention)
    except ZeroDivisionError:
        return
    restated = restate(problem, convention, rounded=False)
    truth = solve_reference(restated.problem, _DIGITS)
    coef, intercept = candidate(rng, *truth.rounded())
    coef, intercept = (coef[:-1], coef[-1]) if restated.intercept_is_last else (coef, intercept)
    certificate = lc.certify(stored, coef, intercept, tol, convention=convention)
    (lo, hi), scale, error = optimum_of(truth), mpq(restated.scale), mpq(restated.error)
    optimum = lo * scale * (1 - error), hi * scale * (1 + error)
    yield certificate, with_optimum(exact.facts(coef, intercept), optimum, ends(certificate.floor), tol)


def trial(seed):
    rng = np.random.default_rng(seed)
    stored = problem = generate(rng)
    if not problem.is_sparse and rng.random() < 0.2:
        stored = replace(problem, X=streamed(problem.X, rng.multinomial(problem.n, [1 / 3] * 3)))
    is_threaded, tol = rng.random() < 0.15, float(rng.choice([1e-8, 1e-8, 1e-8, 1e-3, 1e-12, 0]))
    truth, exact = solve_reference(problem, _DIGITS), RationalProblem(problem)

    def facts(coef, intercept, floor=truth.floor):
        return with_optimum(exact.facts(coef, intercept), optimum_of(truth), ends(floor), tol)

    point = candidate(rng, *truth.rounded())
    at_point = facts(*point)
    with in_threads() if is_threaded else contextlib.nullcontext():
        final = lc.certify(stored, *point, tol)
        found = [("certify", final, at_point)]
        found += [(route, each, at_point) for route, each in attempts(stored, *point, tol)]
        for route, fit in fits(rng, stored, tol):
            may_differ = fit.beyond_float64 and not truth.unique  # Each solution has its own floor.
            floor = fit.certificate.floor if may_differ else truth.floor
            found.append((route, fit.certificate, facts(fit.coef, fit.intercept, floor)))
        if rng.random() < 0.1 and problem.n < 20:
            found += [("convention", *pair) for pair in under_a_convention(rng, problem, stored, tol)]
    traits = {
        "sparse": problem.is_sparse,
        "streamed": stored.is_streamed,
        "float32": problem.X.dtype == np.float32,
        "shared between threads": is_threaded and not stored.is_streamed,
        "with 1,000 to 9,000 rows": problem.n >= 1000,
    }
    return Trial(
        final.verdict,
        "exact arithmetic" if final.proof.startswith("exact") else "float64",
        Counter(route for route, _, _ in found),
        [(route, name) for route, certificate, known in found for name in contradicted(certificate, known)],
        [trait for trait, holds in traits.items() if holds],
    )


def main(count):
    trials = Parallel(-1, batch_size=200)(delayed(trial)(seed) for seed in range(count))
    faulty = {seed: each.faults for seed, each in enumerate(trials) if each.faults}
    tally, checked = Counter(each[:2] for each in trials), sum((each.checked for each in trials), Counter())
    traits = Counter(trait for each in trials for trait in each.traits)
    undecided = sum(each.verdict == "undecided" for each in trials)
    verdicts = "".join(
        f"| {verdict} | {tally[verdict, 'float64']:,} | {tally[verdict, 'exact arithmetic']:,} |\n"
        for verdict in ("optimal", "suboptimal", "undecided")
    )
    routes = "".join(f"| {title} | {checked[route]:,} |\n" for route, title in ROUTES.items())
    report = f"""# Soundness of `certify`

    python -m tests.certificate.campaign {count}

Of {count:,} seeded problems, **{len(faulty)}** had an enclosure that missed or a false verdict, and \
**{undecided}** were undecided.

| Verdict of `certify` | In float64 | In exact arithmetic |
|---|---|---|
{verdicts}
## Problems

They have up to 10 columns and, mostly, under 20 rows. They hold ties, duplicates, near duplicates, constant
columns, offsets, every option, weights up to 2^400 apart, huge values in rows without weight, and scales to
2^±1000. Each gets one answer, from the rounded solution to a wild one, and a `tol` from 0 to 1e-3.
Among them: {"; ".join(f"{number:,} {trait}" for trait, number in traits.most_common())}.

## Checks

The objective, the KKT violation and each named column are held against an evaluation in fractions that shares
no code with the package. The optimum, the floor, the excess and the verdict also use the reference solution:
exact where it is rational, otherwise to {_DIGITS} digits. Attempts that did not decide are checked too.

| Route | Certificates checked |
|---|---|
{routes}"""
    Path("reports/soundness.md").write_text(report, encoding="utf-8")
    print(report, faulty or "")
    return bool(faulty) or 1000 * undecided >= count


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
