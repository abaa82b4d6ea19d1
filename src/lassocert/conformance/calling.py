"""Calling a solver in this process, and noting everything that it does."""

from __future__ import annotations

import time
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.solver import Solver, keywords_of

# These say nothing about the answer, so they excuse nothing.
_UNRELATED = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ImportWarning, ResourceWarning)
_MOST_WARNINGS, _LONGEST_MESSAGE = 5, 500


def call(solver: Solver, request: Request) -> Answer:
    """The solver gets its own copies of the arrays. Only KeyboardInterrupt gets out."""
    given, keywords = _arguments(solver, request)
    before = {name: _contents(value) for name, value in given.items()}
    X, y = given["X"], given["y"]
    started = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            answer = _as_answer(solver(X, y, request.lam, **keywords))
        except NotImplementedError as error:
            answer = Answer(status="unsupported", message=str(error)[:_LONGEST_MESSAGE])
        except (SystemExit, MemoryError) as error:
            answer = Answer(status="crashed", message=_describe(error))
        except Exception as error:
            answer = Answer(status="refused", message=_describe(error))
    seconds = time.perf_counter() - started
    said = [_describe(item.message) for item in caught if not issubclass(item.category, _UNRELATED)]
    changed = [name for name, value in given.items() if _contents(value) != before[name]]
    return replace(
        answer,
        warnings=tuple(dict.fromkeys([*answer.warnings, *said]))[:_MOST_WARNINGS],
        changed_inputs=(*answer.changed_inputs, *changed),
        seconds=answer.seconds or seconds,
    )


def _arguments(solver: Solver, request: Request) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arrays handed over, by name, and the keywords of the call."""
    keywords = {name: value for name, value in request.all_options.items() if name in solver.options}
    if request.predict_at is not None and solver.function and "predict_at" in keywords_of(solver.function):
        keywords["predict_at"] = request.predict_at
    arrays = {"X": request.X, "y": request.y, **keywords}
    given = {name: value.astype(request.dtype) for name, value in arrays.items() if np.ndim(value)}
    if request.sparse:
        import scipy.sparse

        given["X"] = getattr(scipy.sparse, f"{request.sparse}_matrix")(given["X"])
    keywords = {name: given.get(name, value) for name, value in keywords.items()}
    if request.tol is not None:
        keywords["tol"] = request.tol
    return given, keywords


def _contents(array: Any) -> tuple[Any, ...]:
    dense = array if isinstance(array, np.ndarray) else array.toarray()
    return dense.shape, dense.tobytes()


def _as_answer(returned: Any) -> Answer:
    """From an Answer, (coef, intercept), an object with those attributes, or coef alone."""
    if isinstance(returned, Answer):
        answer = returned
    elif hasattr(returned, "coef"):
        answer = Answer(returned.coef, getattr(returned, "intercept", None))
    elif isinstance(returned, (tuple, list)) and len(returned) == 2 and _is_pair(returned):
        answer = Answer(*returned)
    else:
        answer = Answer(returned)
    if answer.status != "answered":
        return answer
    try:
        return replace(
            answer,
            coef=_vector(answer.coef),
            predictions=None if answer.predictions is None else _vector(answer.predictions),
            converged=None if answer.converged is None else bool(answer.converged),
            intercept=_number(answer.intercept),
            gap=_number(answer.gap),
            lam=_number(answer.lam),
        )
    except (TypeError, ValueError, OverflowError):
        shown = " ".join(repr(returned).split())[:_LONGEST_MESSAGE]
        return Answer(status="malformed", message=f"expected (coef, intercept), not {shown}")


def _is_pair(returned: Any) -> bool:
    """Two bare numbers are two coefficients."""
    return hasattr(returned[0], "__len__")


def _vector(values: Any) -> np.ndarray:
    if values is None or np.iscomplexobj(values):
        raise TypeError
    array = np.array(values.toarray() if hasattr(values, "toarray") else values, dtype=float)
    return np.atleast_1d(array.squeeze())


def _number(value: Any) -> float | None:
    return None if value is None else _vector(value).item()


def _describe(error: Any) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:_LONGEST_MESSAGE]
