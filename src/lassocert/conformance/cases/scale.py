"""One easy problem in other units. With lam rescaled to match, the solution only changes its units."""

from collections.abc import Iterator

from lassocert.conformance.cases.case import Case, case
from lassocert.conformance.cases.data import everyday, exact, ten_to

_POWERS = (2, 4, 6, 8, 12, 16, 24, 40, 100)
_LARGEST_ROBUST_POWER = 16


def cases() -> Iterator[Case]:
    X, y, lam = everyday()
    for power in sorted(sign * power for power in _POWERS for sign in (-1, 1)):
        level, unit = "robust" if abs(power) <= _LARGEST_ROBUST_POWER else "extreme", ten_to(power)
        hunts = "an absolute tolerance or limit"
        yield case(f"scale/y-1e{power}", level, f"{hunts} on the residual", X, y * unit, lam * unit)
        yield case(f"scale/X-1e{power}", level, f"{hunts} on the coefficients", X * unit, y, lam * unit)
        yield case(
            f"scale/both-1e{power}", level, f"{hunts} on the gradient", X * unit, y * unit, lam * unit**2
        )
    for power in (-8, 8):
        unit, hunts = ten_to(power), "an absolute tolerance"
        id = f"scale/no-intercept-1e{power}"
        yield case(id, "robust", hunts, X, y * unit, lam * unit, fit_intercept=False)
        yield case(f"scale/elastic-1e{power}", "robust", hunts, X, y * unit, lam * min(unit, 1), l1_ratio=0.5)
    for power in (2, 4, 8):
        mixed = X * exact([ten_to(-power), ten_to(power), 1, 1])
        hunts = "one step size or tolerance for columns in different units"
        yield case(f"scale/mixed-1e{power}", "robust", hunts, mixed, y, lam * ten_to(-power))
        yield case(f"scale/mixed-standardized-1e{power}", "robust", hunts, mixed, y, lam, standardize=True)
