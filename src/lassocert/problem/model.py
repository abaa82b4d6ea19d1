"""The Lasso and elastic-net problem."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from lassocert.problem import inputs
from lassocert.problem.streams import Stream

OPTIONS = ("fit_intercept", "standardize", "l1_ratio", "sample_weight", "penalty_factor", "positive")


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Minimise, over the intercept b0 and the coefficients b,

        1/2 sum_i v_i (y_i - b0 - x_i.b)^2 + lam sum_j f_j (a |b_j| + (1 - a)/2 b_j^2)

    where v is `sample_weight` divided by its sum, f is `penalty_factor` and a is `l1_ratio`.
    `positive` adds b >= 0. `standardize` puts the penalty on s_j b_j, where s_j is the column's weighted
    RMS (centred when there is an intercept); a column with s_j = 0 then gets coefficient 0.

    A float means the exact rational that it stores. `int`, `Fraction` and `Decimal` are never rounded.
    X is kept by reference, not copied, and is never changed.
    """

    X: Any
    y: Any
    lam: Any
    _: KW_ONLY
    fit_intercept: bool = True
    standardize: bool = False
    l1_ratio: Any = 1.0
    sample_weight: Any = None
    penalty_factor: Any = None
    positive: bool = False
    feature_names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        fields = vars(self)  # Frozen to users; the constructor stores the checked forms.
        names = inputs.column_names(self.X) if self.feature_names is None else self.feature_names
        fields["X"] = inputs.as_matrix(self.X)
        fields["y"] = inputs.as_vector(self.y, "y", self.n, "row")
        fields["lam"] = _checked_lam(self.lam)
        fields["l1_ratio"] = inputs.as_scalar(self.l1_ratio, "l1_ratio")
        if not 0 <= self.l1_ratio <= 1:
            raise ValueError(f"l1_ratio is {self.l1_ratio}; it must be between 0 and 1")
        for flag in ("fit_intercept", "standardize", "positive"):
            if not isinstance(fields[flag], int | np.bool_) or fields[flag] not in (0, 1):
                raise ValueError(f"{flag} is {fields[flag]!r}; it must be True or False")
            fields[flag] = bool(fields[flag])
        for name, length, per in (("sample_weight", self.n, "row"), ("penalty_factor", self.p, "column")):
            if fields[name] is not None:
                fields[name] = inputs.as_vector(fields[name], name, length, per)
                inputs.require_non_negative(fields[name], name)
        if self.sample_weight is not None and not self.sample_weight.any():
            raise ValueError("every sample_weight is zero; at least one must be positive")
        if names is not None:
            if len(names) != self.p:
                raise ValueError(f"there are {len(names)} feature_names for the {self.p} columns of X")
            fields["feature_names"] = tuple(map(str, names))

    @property
    def n(self) -> int:
        return self.X.shape[0]

    @property
    def p(self) -> int:
        return self.X.shape[1]

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that rebuild this problem from X, y and lam."""
        return {name: getattr(self, name) for name in OPTIONS}

    @property
    def is_sparse(self) -> bool:
        return inputs.is_sparse(self.X)

    @property
    def is_streamed(self) -> bool:
        return isinstance(self.X, Stream)

    @property
    def is_float(self) -> bool:
        """Whether every number in the problem is exactly a float64."""
        arrays = (self.X, self.y, self.sample_weight, self.penalty_factor)
        return (
            isinstance(self.lam, float)
            and isinstance(self.l1_ratio, float)
            and all(array is None or array.dtype.kind == "f" for array in arrays)
        )

    def with_lam(self, lam: Any) -> "Problem":
        """The same problem at another lam, without checking the data again."""
        return self._with(lam=_checked_lam(lam))

    def without_rows(self, rows: np.ndarray) -> "Problem":
        """The same X, with no weight on these rows. Some other row must have weight."""
        weights = np.ones(self.n) if self.sample_weight is None else self.sample_weight.copy()
        weights[rows] *= 0
        weights.flags.writeable = False
        return self._with(sample_weight=weights)

    def _with(self, **checked: Any) -> "Problem":
        other = object.__new__(Problem)
        vars(other).update(vars(self), **checked)
        return other

    def in_memory(self) -> "Problem":
        return replace(self, X=self.X.collect()) if self.is_streamed else self

    def by_columns(self) -> "Problem":
        """With a CSR matrix copied to CSC, whose passes are faster and round less. Otherwise this problem."""
        return self._with(X=self.X.tocsc()) if self.is_sparse and self.X.format == "csr" else self

    def column_name(self, column: int) -> str:
        return f"x{column}" if self.feature_names is None else self.feature_names[column]

    def __repr__(self) -> str:
        options = "".join(
            f", {name}={'[...]' if isinstance(value, np.ndarray) else value}"
            for name, value in self.options.items()
            if value is not None
        )
        return f"Problem({self.n} x {self.p}{' sparse' * self.is_sparse}, lam={self.lam}{options})"


def _checked_lam(lam: Any) -> inputs.Scalar:
    value = inputs.as_scalar(lam, "lam")
    if value < 0:
        raise ValueError(f"lam is {value}; it must not be negative")
    return value or 0.0  # Drops the sign of -0.0.
