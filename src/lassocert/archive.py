"""Saving a certificate that `certificate.checker` can recheck, and rechecking one.

Nothing here is trusted: it only finds the witness. The format is in docs/certificates.md.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from lassocert.certificate import checker, surds
from lassocert.certificate.enclosure import Enclosure
from lassocert.certificate.exact import ExactView
from lassocert.certificate.verdict import Certificate
from lassocert.problem import Problem
from lassocert.reference.linear import solve_independent
from lassocert.reference.result import Reference, bits_for
from lassocert.support import atomic

Path = str | os.PathLike[str]

CLAIM_DIGITS = 30
_WITNESS_DIGITS = (50, 200, 800, 3200)
_CURVATURE_BITS = (40, 120, 360, 1080, 3240, 9720)


@dataclass(frozen=True, repr=False)
class Verification:
    """True if every claim is proved. A verified certificate may well say that its answer is suboptimal."""

    verdict: str | None
    """The certificate's verdict, or None if it was rejected."""
    reason: str

    @property
    def verified(self) -> bool:
        return self.verdict is not None

    def __bool__(self) -> bool:
        return self.verified

    def __repr__(self) -> str:
        return f"{'verified' if self else 'rejected'}: {self.reason}"


def save_certificate(
    path: Path, problem: Problem, certificate: Certificate, *, include_data: bool = False
) -> None:
    """Write what `certificate` says about `problem`, with a witness that proves it again from scratch.

    The file holds the answer, the true solution and a hash of the data; the data itself only on request.
    """
    data = data_of(problem)
    lasso = checker.Lasso(_settings(problem), data)
    document = {
        "format": checker.CERTIFICATE_FORMAT,
        "version": checker.VERSION,
        "verdict": "undecided",
        "claims": {},
        "tol": certificate.tol,
        "sha256": lasso.sha256,
        "problem": _settings(problem),
        "answer": {
            "coef": _sparse(dict(enumerate(certificate.coef.tolist()))),
            "intercept": _number(certificate.intercept),
        },
    }
    for digits in _WITNESS_DIGITS:
        with suppress(checker.Rejected):
            witness, curvature = _witness(problem, lasso, digits)
            truths = checker.enclosures(lasso, document | {"witness": witness}, curvature)
            _require_about(certificate, truths)
            claims = {
                name: _enclosure(truth).text(CLAIM_DIGITS)[1:-1].split(", ") for name, truth in truths.items()
            }
            verdict = checker.verdict_of(checker.claims_of(claims))
            document |= {"verdict": verdict, "claims": claims, "witness": witness}
        if document["verdict"] != "undecided":
            break
    if "witness" not in document:
        raise RuntimeError(f"no witness of up to {digits:,} digits proves the solution; nothing was saved")
    _write(path, document | ({"data": data} if include_data else {}))


def verify(path: Path, problem: Problem | None = None) -> Verification:
    """Recheck a saved certificate, and that it is about `problem`: its data, lam and options.

    `problem` may be left out if the file includes its data. A damaged or foreign file raises ValueError.
    """
    document = checker.load(path)
    if problem is None:
        return verify_document(document, None)
    data = data_of(problem)
    verification = verify_document(document, data)
    settings = _settings(problem)
    if (
        verification
        and document["problem"] != settings
        and checker.Lasso(settings, data).sha256 != document["sha256"]
    ):
        return Verification(None, "the certificate is about this data, but another lam or other options")
    return verification


def verify_document(document: Any, data: Any) -> Verification:
    try:
        verdict = checker.check(document, data)
    except checker.Rejected as error:
        return Verification(None, str(error))
    return Verification(verdict, checker.summary(document))


def save_data(path: Path, problem: Problem) -> None:
    """Write X, y and the weights in the form that the stand-alone checker reads."""
    _write(path, data_of(problem))


def data_of(problem: Problem) -> dict[str, Any]:
    checker.require_size(problem.X.size)
    problem = problem.in_memory()
    if problem.is_sparse:
        X = problem.X.tocsc()
        spans = map(slice, X.indptr, X.indptr[1:])
        columns: list[Any] = [{"at": X.indices[s].tolist(), "values": X.data[s].tolist()} for s in spans]
    else:
        columns = list(map(_numbers, problem.X.T))
    return {
        "format": checker.DATA_FORMAT,
        "version": checker.VERSION,
        "y": _numbers(problem.y),
        "sample_weight": _numbers(problem.sample_weight),
        "columns": columns,
    }


def _settings(problem: Problem) -> dict[str, Any]:
    return {
        "shape": [problem.n, problem.p],
        "lam": _number(problem.lam),
        "l1_ratio": _number(problem.l1_ratio),
        "fit_intercept": problem.fit_intercept,
        "standardize": problem.standardize,
        "positive": problem.positive,
        "penalty_factor": _numbers(problem.penalty_factor),
    }


def _witness(problem: Problem, lasso: checker.Lasso, digits: int) -> tuple[dict[str, Any], checker.Point]:
    """The true solution to `digits`, and the cheapest settings that prove its curvature."""
    from lassocert.join import solve_reference  # Verifying needs no solver.

    truth = solve_reference(problem, digits)
    support = np.flatnonzero(truth.signs).tolist()
    witness = {
        "root_bits": bits_for(digits),
        "point": _sparse(dict(enumerate([*truth.coef, truth.intercept]))),
    }
    basis = support + [problem.p] * problem.fit_intercept
    witness["ties"] = {} if not truth.ties or lasso.is_interpolated(basis) else _ties(problem, truth)
    few_rows = 2 * len(support) + 20
    attempts = [(few_rows, _CURVATURE_BITS[0])] * (few_rows < problem.n)
    for rows, bits in attempts + [(problem.n, bits) for bits in _CURVATURE_BITS]:
        with suppress(checker.Rejected):
            witness |= {"rows": rows, "curvature_bits": bits}
            return witness, checker.prove_curvature(lasso, witness)
    raise RuntimeError("the solution's columns are too nearly dependent for a witness; nothing was saved")


def _ties(problem: Problem, truth: Reference) -> dict[str, Any]:
    """Each tied column's regression on the support and the intercept."""
    view, relations = ExactView(problem), truth.relations
    support, tied = np.flatnonzero(truth.signs).tolist(), list(truth.ties)
    if relations is None:
        hessian = view.gram(support, support) + np.diag(view.ridges(support))
        solved = solve_independent(hessian, view.gram(support, tied))
        relations = {j: dict(zip(support, row, strict=True)) for j, row in zip(tied, solved.T, strict=True)}
    means = dict(zip(support + tied, view.means(support + tied), strict=True))
    return {
        str(j): _sparse(shares | {view.p: means[j] - sum(means[k] * a for k, a in shares.items())})
        for j, shares in relations.items()
    }


def _require_about(certificate: Certificate, truths: Mapping[str, checker.Interval]) -> None:
    for name in ("objective", "optimum"):
        common = getattr(certificate, name).intersection(_enclosure(truths[name]))
        if common.lo > common.hi:
            raise ValueError(f"the certificate is about another problem or convention: its {name} differs")


def _enclosure(interval: checker.Interval) -> Enclosure:
    if interval == checker.INFINITE:
        return Enclosure.of(interval.lo)
    return surds.enclose_between(
        surds.rational(interval.lo), surds.rational(interval.hi), bits_for(CLAIM_DIGITS)
    )


def _number(value: Any) -> float | str:
    if isinstance(value, float):
        return value
    exact = surds.rational(value)
    is_short = abs(exact.numerator) <= 2**53 and exact.denominator == 1
    return int(exact) if is_short else f"{int(exact.numerator):#x}/{int(exact.denominator):#x}"


def _numbers(values: np.ndarray | None) -> list[Any] | None:
    if values is None:
        return None
    return list(map(_number, values)) if values.dtype == object else values.tolist()


def _sparse(values: Mapping[int, Any]) -> dict[str, list[Any]]:
    positions = [j for j, value in values.items() if value]
    return {"at": positions, "values": [_number(values[j]) for j in positions]}


def _write(path: Path, document: Mapping[str, Any]) -> None:
    """One field a line, so that the claims can be read at the top of the file."""
    fields = (f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in document.items())
    text = "{\n" + ",\n".join(fields) + "\n}\n"
    if len(text) > checker.MOST_BYTES:
        raise ValueError(f"{path} would be over the checker's limit of {checker.MOST_BYTES:,} bytes")
    atomic.write_text(path, text)
