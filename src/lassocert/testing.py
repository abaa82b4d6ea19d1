"""For test suites: the conformance suite as pytest tests, and an assertion on a fit of your own."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lassocert.certificate.verdict import Certificate
    from lassocert.problem import Problem


def conformance_tests(
    solver: Any,
    *,
    level: str = "extreme",
    cases: str | Iterable[str] | None = None,
    tier: str | None = None,
    suite_version: int | None = None,
    baseline: str | os.PathLike[str] | None = None,
    strict: bool = False,
) -> Callable[..., None]:
    """One pytest test for each case and tier: `test_lasso = conformance_tests(my_lasso)`.

    The selection is that of `lassocert.check`. `baseline` is a path from the test file's folder; its failures
    become xfails, and it pins the suite version. With `strict`, its fixed and stale entries fail.
    """
    import pytest

    patterns = None if cases is None else [cases] if isinstance(cases, str) else list(cases)

    @pytest.mark.lassocert(
        solver=solver,
        level=level,
        cases=patterns,
        tier=tier,
        suite_version=suite_version,
        baseline=baseline,
        strict=strict,
    )
    def test(lassocert_case: Callable[[], None]) -> None:
        lassocert_case()

    return test


def assert_optimal(
    problem: "Problem", coef: Any, intercept: float | None = None, *, tol: float = 1e-8
) -> "Certificate":
    """Raise AssertionError, with the certificate, unless the answer is proved optimal to within `tol`.

    `coef` may also be a fitted estimator, which brings its own intercept.
    """
    __tracebackhide__ = True
    from lassocert.join import certify

    if hasattr(coef, "coef_"):
        coef, intercept = coef.coef_, getattr(coef, "intercept_", None) if intercept is None else intercept
    certificate = certify(problem, coef, 0.0 if intercept is None else intercept, tol)
    if certificate.verdict != "optimal":
        raise AssertionError(f"not proved optimal for {problem!r}: {certificate!r}")
    return certificate
