"""One easy problem far from the origin, as with dates or map coordinates. Only the intercept should move."""

from collections.abc import Iterator

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday, exact, ten_to


def cases() -> Iterator[Case]:
    X, y, lam = everyday()
    for power in (2, 4, 6, 8, 10, 13):
        shift = ten_to(power)
        hunts = "a variance taken as the mean square less the squared mean"
        yield case(f"offset/X-1e{power}", "robust", hunts, X + shift, y, lam)
        hunts = "cancellation when sparse columns are centred implicitly"
        yield case(f"offset/sparse-X-1e{power}", "robust", hunts, X + shift, y, lam, sparse="csc")
        hunts = "a tolerance relative to the uncentred y"
        yield case(f"offset/y-1e{power}", "robust", hunts, X, y + shift, lam)
    for power in (4, 8):
        one, hunts = X + exact([ten_to(power), 0, 0, 0]), "a column with a large mean taken for a constant"
        yield case(f"offset/one-column-1e{power}", "robust", hunts, one, y, lam)
        yield case(f"offset/standardized-1e{power}", "robust", hunts, one, y, lam, standardize=True)
        yield case(f"offset/weighted-1e{power}", "robust", hunts, one, y, lam, sample_weight=range(1, 17))
        hunts = "columns that a shared mean makes nearly parallel"
        id = f"offset/no-intercept-1e{power}"
        yield case(id, "robust", hunts, X + ten_to(power), y, lam, fit_intercept=False)
