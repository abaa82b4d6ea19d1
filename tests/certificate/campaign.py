"""The soundness campaign: float64 certificates of generated problems, held against exact arithmetic.

python -m tests.certificate.campaign 100000    writes reports/soundness.md
"""

import contextlib
import math
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse

import lassocert as lc
from lassocert.certificate.duality import certificates
from lassocert.certificate.exact import exact_bounds
from lassocert.certificate.frame import Frame, OutOfReach
from lassocert.reference import solve_reference


def design(rng):
    n, p = rng.integers(1, 20), rng.integers(1, 11)
    X = rng.integers(-2, 3, (n, p)).astype(float) if rng.random() < 0.5 else rng.standard_normal((n, p))
    for _ in range(rng.integers(3)):
        j, k, m = rng.integers(p, size=3)
        nearly = X[:, k] + 10.0 ** -rng.integers(1, 15) * rng.standard_normal(n)
        offset = X[:, j] + 10.0 ** rng.integers(12)
        X[:, j] = [X[:, k], -X[:, k], (X[:, k] + X[:, m]) / 2, rng.integers(3), nearly, offset][
            rng.integers(6)
        ]
    y = rng.integers(-3, 4, n).astype(float) if rng.random() < 0.5 else rng.standard_normal(n)
    return X, y * rng.choice([1, 1, 1, 1e-6, 0]) + X @ (rng.integers(-1, 2, p) * rng.integers(2))


def options(rng, n, p):
    def factors(size):
        values = [rng.integers(3, size=size), rng.random(size), 2.0 ** rng.integers(-60, 60, size)]
        return values[rng.integers(3)].astype(float) if rng.random() < 0.3 else None

    weights = factors(n)
    if weights is not None:
        weights[rng.integers(n)] = 1
        weights *= 2.0 ** rng.choice([0, 0, -900, 900])
    return {
        "fit_intercept": rng.random() < 0.6,
        "standardize": rng.random() < 0.25,
        "positive": rng.random() < 0.2,
        "l1_ratio": rng.choice([1, 1, 1, 1, 0.5, 0, rng.random(), 1 - 2.0**-53]),
        "sample_weight": weights,
        "penalty_factor": factors(p),
    }


def generate(rng):
    X, y = design(rng)
    chosen = options(rng, *X.shape)
    lam = rng.choice([0, 0.25, 0.5, 1, rng.random(), rng.random() / 10, 10 ** -rng.uniform(0, 20)])
    storage = rng.integers(6)
    if storage == 0:
        X = X.astype(np.float32)
    elif rng.random() < 0.4:
        x_power, y_power = (int(power) for power in rng.integers(-1000, 1001, 2))
        spread = rng.choice([0, 0, 30, 300])
        powers = (x_power + rng.integers(-spread, spread + 1, X.shape[1])).clip(-1070, 1000)
        X = np.ldexp(X, np.minimum(powers, 1020 - np.frexp(np.abs(X).max(axis=0))[1]))
        y = np.ldexp(y, min(y_power, 1020 - math.frexp(np.abs(y).max())[1]))
        lam = math.ldexp(lam, max(-1070, min(1020, y_power + (0 if chosen["standardize"] else x_power))))
    store = {1: sparse.csr_array, 2: sparse.csc_array, 3: np.asfortranarray}.get(storage, np.asarray)
    return lc.Problem(store(X), y, lam, **chosen)


@np.errstate(all="ignore")
def candidate(rng, problem, truth):
    coef, intercept = truth.rounded()
    kind, size = rng.integers(8), 10 ** -rng.uniform(0, 16)
    if kind in (2, 3, 4):
        coef = coef * (1 + size * rng.standard_normal(problem.p))
    elif kind == 5:
        coef[rng.integers(problem.p)] += size * rng.standard_normal() * (np.abs(coef).max() or 1)
    elif kind == 6:
        coef, intercept = coef * rng.integers(2, size=problem.p), intercept * (1 + size)
    elif kind == 7:
        coef = coef + rng.integers(-1, 2, problem.p) * 2.0 ** rng.choice([0, 60, -1074, 1000])
    return np.nan_to_num(coef), float(np.nan_to_num(intercept))


def rational_objective(problem, coef, intercept):
    """Straight from the definition, sharing no code with the package."""
    X = problem.X.toarray() if problem.is_sparse else problem.X
    exact = np.vectorize(lambda value: Fraction(float(value)), otypes=[object])
    w = exact(np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight)
    f = exact(np.ones(problem.p) if problem.penalty_factor is None else problem.penalty_factor)
    b, a = exact(coef), Fraction(problem.l1_ratio)
    residual = exact(problem.y) - Fraction(intercept) - exact(X) @ b
    return w @ residual**2 / w.sum() / 2 + Fraction(problem.lam) * (f @ (a * abs(b) + (1 - a) * b**2 / 2))


def misses(certificate, exact):
    """The names of the claims that exact arithmetic contradicts."""
    wrong = [
        name
        for name in ("objective", "kkt", "optimum", "floor", "excess")
        if not (getattr(certificate, name).lo <= getattr(exact, name).hi)
        or not (getattr(exact, name).lo <= getattr(certificate, name).hi)
    ]
    sizes = {worst.column: worst.size for worst in exact.worst_columns}
    for column, _, size in certificate.worst_columns:
        if column in sizes and not (size.lo <= sizes[column].hi and sizes[column].lo <= size.hi):
            wrong.append("worst column")
    return wrong + ["verdict"] * ({certificate.verdict, exact.verdict} == {"optimal", "suboptimal"})


def trial(seed):
    """What `certify` said and how, and everything that it or an earlier float64 attempt got wrong."""
    rng = np.random.default_rng(seed)
    problem = generate(rng)
    truth = solve_reference(problem, 60)
    coef, intercept = candidate(rng, problem, truth)
    tol = rng.choice([1e-8, 1e-8, 1e-8, 1e-3, 1e-12, 0])
    point = exact_bounds(problem, coef, intercept, 200)
    exact = lc.Certificate(coef, intercept, tol, point, truth.objective_bounds, truth.floor, "exact")
    found = [lc.certify(problem, coef, intercept, tol)]
    is_feasible = not (problem.positive and coef.min() < 0)
    with contextlib.suppress(OutOfReach):
        frame = Frame(problem, coef)
        if is_feasible:  # A tolerance of 1 makes it try every dual point.
            for certificate in certificates(frame, frame.penalty(problem.lam), frame.first, intercept, 1.0):
                found.append(
                    lc.Certificate(
                        coef, intercept, tol, certificate.point, certificate.optimum, certificate.floor, ""
                    )
                )
    faults = [fault for certificate in found for fault in misses(certificate, exact)]
    if is_feasible and not problem.standardize:
        value = rational_objective(problem, coef, intercept)
        faults += ["rational objective" for certificate in found if value not in certificate.objective]
    how = "exact arithmetic" if found[0].proof.startswith("exact") else "float64"
    return found[0].verdict, how, len(found), faults


def main(count):
    results = Parallel(-1, batch_size=200)(delayed(trial)(seed) for seed in range(count))
    tally = Counter(result[:2] for result in results)
    faulty = {seed: result[3] for seed, result in enumerate(results) if result[3]}
    rows = "".join(
        f"| {verdict} | {tally[verdict, 'float64']:,} | {tally[verdict, 'exact arithmetic']:,} |\n"
        for verdict in ("optimal", "suboptimal", "undecided")
    )
    report = f"""# Soundness of `certify`

    python -m tests.certificate.campaign {count}

Each of {count:,} seeded problems (up to 19 x 10; ties, duplicates, near duplicates, offsets, every option
and storage, scales to 2^±1000) gets one candidate, from the rounded solution to a wild one, and a `tol` from
0 to 1e-3. Every enclosure is held against exact arithmetic and the 60-digit reference; without `standardize`,
the objective also against a separate evaluation in fractions. The float64 attempts that did not
decide are checked too, which makes {sum(result[2] for result in results):,} certificates.

Problems with an enclosure that missed, or a false verdict: **{len(faulty)}**.

| Verdict | In float64 | In exact arithmetic |
|---|---|---|
{rows}"""
    Path("reports/soundness.md").write_text(report, encoding="utf-8")
    print(report, faulty or "")
    return bool(faulty)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
