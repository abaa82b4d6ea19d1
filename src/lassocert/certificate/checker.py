"""Recheck a saved lassocert certificate, with Python's standard library alone.

    python checker.py CERTIFICATE.json [DATA.json]

Exit status: 0 every claim is proved, 1 some claim is not, 2 a file cannot be used.

Nothing in the file is trusted. Its witness only says where to look: from it the checker encloses an exact
solution, and each claimed interval must contain the checker's own. All arithmetic is on integers and
fractions. The argument is in reference/checker.md in lassocert's repository.
"""

import hashlib
import json
import math
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

CERTIFICATE_FORMAT, DATA_FORMAT, VERSION = "lassocert-certificate", "lassocert-data", 1
MOST_BYTES = 2**30
MOST_ENTRIES = 20_000_000
MOST_BITS = 2**19
MOST_WORK = 10**10  # Products of machine words in any one step.

Point = dict[int, Fraction]  # Column to coefficient; the others are 0.
ZERO, ONE = Fraction(0), Fraction(1)
NUMBER = re.compile(r"-?(\d{1,4000}(\.\d{1,4000})?(e[-+]?\d{1,5})?|0x[0-9a-f]+/0x[0-9a-f]+)")


class Rejected(Exception):
    """The files can be read, but do not prove what the certificate claims."""


# ---------------------------------------------------------------------------------------------- Arithmetic


@dataclass(frozen=True)
class Interval:
    lo: Any
    hi: Any

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.lo + other.lo, self.hi + other.hi)

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(self.lo - other.hi, self.hi - other.lo)

    def __mul__(self, other: "Interval") -> "Interval":
        products = [a * b for a in (self.lo, self.hi) for b in (other.lo, other.hi)]
        return Interval(min(products), max(products))

    def __abs__(self) -> "Interval":
        return Interval(max(self.lo, -self.hi, ZERO), max(self.hi, -self.lo))

    def clipped(self) -> "Interval":
        return Interval(max(self.lo, ZERO), max(self.hi, ZERO))


INFINITE = Interval(math.inf, math.inf)


def around(centre: Fraction, radius: Fraction = ZERO) -> Interval:
    return Interval(centre - radius, centre + radius)


def root(square: Fraction, bits: int) -> Interval:
    """sqrt(square): exact when rational, otherwise between two neighbours with about `bits` bits."""
    top, bottom = math.isqrt(square.numerator), math.isqrt(square.denominator)
    if top**2 == square.numerator and bottom**2 == square.denominator:
        return around(Fraction(top, bottom))
    unit = Fraction(2) ** (top.bit_length() - bottom.bit_length() - bits)
    steps = math.isqrt(square // unit**2)
    return Interval(steps * unit, (steps + 1) * unit)


def root_sum(terms: Iterable[tuple[Fraction, Fraction]], bits: int) -> Interval:
    """The sum of q sqrt(m) over terms (q, m). Roots in a rational ratio are merged, to cancel exactly."""
    merged = {ONE: ZERO}
    for factor, square in terms:
        for known in merged:
            if (ratio := root(square / known, 1)).lo == ratio.hi:
                merged[known] += factor * ratio.lo
                break
        else:
            merged[square] = factor
    return sum((around(factor) * root(square, bits) for square, factor in merged.items()), around(ZERO))


class Vector(NamedTuple):
    """Entry rows[k] is tops[k] / bottom; the others are 0."""

    rows: Sequence[int]
    tops: list[int]
    bottom: int

    def dot(self, dense: list[int]) -> int:
        """`bottom` times the product with a full list of integers."""
        picked = dense if len(self.tops) == len(dense) else map(dense.__getitem__, self.rows)
        return sum(map(mul, self.tops, picked))

    def dense(self, length: int) -> list[int]:
        entries = [0] * length
        for row, top in zip(self.rows, self.tops, strict=True):
            entries[row] = top
        return entries

    def head(self, length: int) -> "Vector":
        count = bisect_left(self.rows, length)
        return Vector(self.rows[:count], self.tops[:count], self.bottom)


# ------------------------------------------------------------------------------------------------- Reading


def require(condition: Any, fault: str, kind: type[Exception] = ValueError) -> None:
    if not condition:
        raise kind(fault)


def require_size(entries: int) -> None:
    require(entries <= MOST_ENTRIES, f"X has {entries:,} entries; the checker's limit is {MOST_ENTRIES:,}")


def afford(products: int, bits: int, other_bits: int) -> None:
    work = products * (1 + bits // 256) * (1 + other_bits // 256)
    require(work <= MOST_WORK, "the numbers are too many and too long: the check would take hours")


def ratio_of(value: Any) -> tuple[int, int]:
    """A JSON number means the nearest float64. A string is an exact decimal, or a ratio "0x6/0x5"."""
    if type(value) is float and math.isfinite(value):
        return value.as_integer_ratio()
    if type(value) is int and abs(value) <= 2**53:
        return value, 1
    spelled = type(value) is str and len(value) <= MOST_BITS // 2 and NUMBER.fullmatch(value)
    require(spelled, f"{value!r:.40} is not a number that this format allows")
    exact = Fraction(*(int(part, 16) for part in value.split("/"))) if "/" in value else Fraction(value)
    return exact.as_integer_ratio()


def number(value: Any) -> Fraction:
    return Fraction(*ratio_of(value))


def integer(value: Any, least: int, most: int) -> int:
    require(type(value) is int and least <= value <= most, f"{value!r:.40} is not from {least} to {most}")
    return value


def vector(stored: Any, length: int, name: str) -> Vector:
    """From a full list, or from {"at": rising positions, "values": entries}. Equal vectors read the same."""
    rows, values = (stored["at"], stored["values"]) if type(stored) is dict else (range(length), stored)
    require(type(values) is list and len(values) == len(rows), f"{name} does not have {len(rows)} entries")
    if type(stored) is dict:
        rising = all(type(row) is int for row in rows) and all(map(int.__lt__, [-1, *rows], [*rows, length]))
        require(rising, f"the positions in {name} must rise, from 0 to at most {length - 1}")
    ratios, bottom = list(map(ratio_of, values)), 1
    for denominator in {denominator for _, denominator in ratios}:
        bottom = math.lcm(bottom, denominator)
        require(bottom.bit_length() <= MOST_BITS, f"the denominators in {name} are too long")
    require(len(rows) * bottom.bit_length() <= 8 * MOST_BYTES, f"the denominators in {name} are too long")
    tops = [top * (bottom // denominator) for top, denominator in ratios if top]
    kept = rows if len(tops) == len(rows) else [row for row, r in zip(rows, ratios, strict=True) if r[0]]
    return Vector(kept, tops, bottom)


def point_of(stored: Any, length: int) -> Point:
    rows, tops, bottom = vector(stored, length, "a point")
    return {j: Fraction(top, bottom) for j, top in zip(rows, tops, strict=True)}


def require_format(document: Any, kind: str) -> None:
    require(type(document) is dict and document.get("format") == kind, f'this is not a "{kind}" file')
    version = document.get("version")
    require(type(version) is int and version > 0, f"the version of this {kind} is damaged: {version!r:.40}")
    require(version == VERSION, f"this {kind} is newer than version {VERSION}; upgrade lassocert")


def load(path: Any) -> Any:
    def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "a key appears twice")
        return dict(pairs)

    require(Path(path).stat().st_size <= MOST_BYTES, f"{path} is over the limit of {MOST_BYTES:,} bytes")
    try:
        return json.loads(Path(path).read_bytes(), object_pairs_hook=unambiguous)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is cut short, or is not JSON: {error}") from error


class Lasso:
    """The problem, exactly. Column p is the intercept's: all ones and unpenalised."""

    def __init__(self, settings: Any, data: Any) -> None:
        require_format(data, DATA_FORMAT)
        self.n, self.p = n, p = len(data["y"]), len(data["columns"])
        entries = sum(len(c["values"] if type(c) is dict else c) for c in data["columns"])
        require(type(data["y"]) is list and n and p, "the data needs a list y and at least one column")
        require_size(entries)
        require(settings["shape"] == [n, p], f"the certificate is not about {n} x {p} data", Rejected)
        flags = [settings[name] for name in ("fit_intercept", "standardize", "positive")]
        require(all(type(flag) is bool for flag in flags), "each flag must be true or false")
        self.fit_intercept, self.standardize, self.positive = flags
        lam, l1_ratio = number(settings["lam"]), number(settings["l1_ratio"])
        stored_factors, stored_weights = settings["penalty_factor"], data["sample_weight"]
        factors = vector([1] * p if stored_factors is None else stored_factors, p, "penalty_factor")
        weights = vector([1] * n if stored_weights is None else stored_weights, n, "sample_weight")
        in_range = lam >= 0 and 0 <= l1_ratio <= 1 and weights.tops and min(factors.tops + weights.tops) > 0
        require(in_range, "lam, l1_ratio, a penalty factor or a weight is out of range")
        self.y = vector(data["y"], n, "y")
        self.columns = [vector(column, n, f"column {j}") for j, column in enumerate(data["columns"])]

        digest = hashlib.sha256(f"{n} {p} {[int(flag) for flag in flags]}\n".encode())
        scalars = [Vector([0], [q.numerator], q.denominator) for q in (lam, l1_ratio)]
        for rows, tops, bottom in (*scalars, factors, weights, self.y, *self.columns):
            digest.update(f"{list(rows)} {' '.join(map(hex, tops))} {hex(bottom)}\n".encode())
        self.sha256 = digest.hexdigest()

        self.columns.append(Vector(range(n), [1] * n, 1))
        self.weights, self.total = weights.dense(n), sum(weights.tops)
        self.entries = entries + 2 * n + 100 * p  # A column costs about as much as 100 entries.
        self.bits = self.total.bit_length() + max(
            max(bottom, *tops, -min(tops)).bit_length() for _, tops, bottom in (self.y, *self.columns) if tops
        )
        afford(self.entries, self.bits, self.bits)
        self.means = [Fraction(x.dot(self.weights), x.bottom * self.total) for x in self.columns]
        self.squares = [self.mean_square(x) for x in self.columns]
        # Column j's penalty is slopes[j] sqrt(scales[j]) |b| + ridges[j] b^2 / 2.
        self.scales = [
            square - self.fit_intercept * mean**2 if self.standardize else ONE
            for square, mean in zip(self.squares, self.means, strict=True)
        ]
        self.strengths = [lam * top / factors.bottom for top in factors.dense(p)] + [ZERO]
        self.slopes = [strength * l1_ratio for strength in self.strengths]
        self.ridges = [(1 - l1_ratio) * f * s for f, s in zip(self.strengths, self.scales, strict=True)]

    def mean_square(self, x: Vector) -> Fraction:
        return Fraction(x._replace(tops=[t * t for t in x.tops]).dot(self.weights), x.bottom**2 * self.total)

    def mean_product(self, x: Vector, weighted: Vector) -> Fraction:
        return Fraction(x.dot(weighted.tops), x.bottom * weighted.bottom)

    def residual(self, target: Vector, point: Point) -> tuple[Vector, Vector]:
        """r = target - sum_j point[j] x_j, and r times the weights v. Both list every row."""
        terms = [(ONE, target), *((-value, self.columns[j]) for j, value in point.items())]
        bottom = 1
        for value, x in terms:
            bottom = math.lcm(bottom, value.denominator * x.bottom)
            require(bottom.bit_length() <= 2 * MOST_BITS, "the denominators of a point are too long")
        factors = [value.numerator * (bottom // (value.denominator * x.bottom)) for value, x in terms]
        afford(self.entries, self.bits, max(bottom, *map(abs, factors)).bit_length())
        tops = [0] * self.n
        for factor, (_, x) in zip(factors, terms, strict=True):
            for row, top in zip(x.rows, x.tops, strict=True):
                tops[row] += factor * top
        weighted = list(map(mul, tops, self.weights))
        return Vector(range(self.n), tops, bottom), Vector(range(self.n), weighted, bottom * self.total)

    def is_interpolated(self, basis: list[int]) -> bool:
        """As many independent, unpenalised columns as rows leave no residual, and so no correlation."""
        return len(basis) == sum(map(bool, self.weights)) and not any(self.strengths[k] for k in basis)

    def threshold(self, j: int, bits: int) -> Interval:
        return around(self.slopes[j]) * root(self.scales[j], bits)

    def objective(self, point: Point, residual: Vector, bits: int) -> Interval:
        smooth = self.mean_square(residual) + sum(self.ridges[j] * b * b for j, b in point.items())
        return sum((around(abs(b)) * self.threshold(j, bits) for j, b in point.items()), around(smooth / 2))

    def floor(self, sizes: dict[int, Interval], bits: int) -> Interval:
        """The error in the fit that rounding coefficients of these sizes to float64 can explain."""
        norms = [root(square, bits) for square in self.squares]  # The intercept's is 1.
        relative = sum((norms[k] * size for k, size in sizes.items()), root(self.mean_square(self.y), bits))
        return around(ONE / 2**49) * relative + around(ONE / 2**1071) * sum(norms, around(ZERO))

    def violation(self, j: int, value: Fraction, correlation: Fraction, bits: int) -> Interval:
        """The distance from the correlation to the subdifferential of column j's penalty at `value`."""
        threshold = self.threshold(j, bits)
        if value:
            pull = correlation - self.ridges[j] * value
            return abs(around(pull if value > 0 else -pull) - threshold)
        return (
            around(correlation if self.positive and j < self.p else abs(correlation)) - threshold
        ).clipped()


# ------------------------------------------------------------------------------------------------- Proving


def prove_curvature(lasso: Lasso, witness: Any) -> Point:
    """Return c such that H >= diag(c) > 0, where H is the Hessian on the witness's non-zeros and intercept.

    Dropping rows only lowers H. Scaled to a diagonal of at most 4^t and rounded down, it becomes M. An
    integer Cholesky factor L of M - 2 shift I leaves remainders below 2^t, so the scaled H - 2 shift I
    differs from L L' by at most k (2^t + 1) <= shift in norm, apart from a non-negative diagonal.
    """
    basis = sorted(
        {*point_of(witness["point"], lasso.p + lasso.fit_intercept), *[lasso.p] * lasso.fit_intercept}
    )
    rows, exponent = integer(witness["rows"], 0, lasso.n), integer(witness["curvature_bits"], 1, MOST_BITS)
    t = exponent + len(basis).bit_length() + 2
    shift = 4**t >> exponent
    heads = [lasso.columns[j].head(rows) for j in basis]
    afford(len(basis) ** 3 // 6, t, t)
    afford(len(basis) * (rows + sum(len(x.tops) for x in heads) // 2), lasso.bits, lasso.bits)
    units = [lasso.total * x.bottom**2 for x in heads]
    diagonal = [(lasso.squares[j] + lasso.ridges[j]) * unit for j, unit in zip(basis, units, strict=True)]
    norms = [math.isqrt(math.ceil(entry)) + 1 for entry in diagonal]
    factor: list[list[int]] = []
    for k, x in enumerate(heads):
        weighted, row = list(map(mul, x.dense(rows), lasso.weights)), list[int]()
        for m, earlier in enumerate(factor):
            entry = (heads[m].dot(weighted) << 2 * t) // (norms[k] * norms[m])
            row.append((entry - sum(map(mul, row, earlier))) // earlier[-1])
        entry = (x.dot(weighted) + lasso.ridges[basis[k]] * units[k]) * 4**t // norms[k] ** 2
        pivot = entry - 2 * shift - sum(map(mul, row, row))
        require(pivot > 0, "the witness's columns are not proved independent", Rejected)
        factor.append([*row, math.isqrt(pivot)])
    return {j: Fraction(norms[k] ** 2, units[k] << exponent) for k, j in enumerate(basis)}


def tie_holds(lasso: Lasso, j: int, point: Point, relation: Any, bits: int) -> bool:
    """Whether column j is exactly within its threshold at the solution b* that `point` approximates.

    Let d = x_j - sum_k c_k x_k. If x_k.V d = ridge_k c_k all over the basis, then the correlation of x_j
    at b* is d.V y + sum_k c_k sign(b*_k) threshold_k, in which b* no longer appears.
    """
    c = point_of(relation, lasso.p + 1)
    _, weighted = lasso.residual(lasso.columns[j], c)
    checked = point if any(weighted.tops) else c
    if not c.keys() <= point.keys() or any(
        lasso.mean_product(lasso.columns[k], weighted) != lasso.ridges[k] * c.get(k, 0) for k in checked
    ):
        return False
    terms = [(c[k] * lasso.slopes[k] * (1 if point[k] > 0 else -1), lasso.scales[k]) for k in c]
    terms.append((lasso.mean_product(lasso.y, weighted), ONE))
    return all(
        root_sum([(lasso.slopes[j], lasso.scales[j]), *((-side * q, m) for q, m in terms)], bits).lo >= 0
        for side in ((1,) if lasso.positive else (1, -1))
    )


def enclose_solution(
    lasso: Lasso, witness: Any, curvature: Point, bits: int
) -> tuple[Interval, Interval, bool]:
    """Prove that an exact solution b* lies near the witness z. Return P*, the rounding floor of b*, and
    whether b* is proved to be the only solution.

    Let b* solve the optimality equations on z's non-zeros with z's signs, and let z miss them by e. With
    H >= diag(c), (z - b*)' H (z - b*) <= sum e_k^2 / c_k =: gap. So b*_k is within sqrt(gap / c_k) of z_k,
    each correlation moves by at most rms(x_j) sqrt(gap), and P(z) - gap / 2 <= P(b*) <= P(z).
    """
    z = dict.fromkeys(curvature, ZERO) | point_of(witness["point"], lasso.p + lasso.fit_intercept)
    residual, weighted = lasso.residual(lasso.y, z)
    pulls = [lasso.mean_product(x, weighted) for x in lasso.columns]
    misses = [lasso.violation(k, z[k], pulls[k], bits).hi ** 2 / curvature[k] for k in z]
    reach = root(len(misses) * max(misses, default=ZERO), 8).hi  # At least sqrt(gap), and a short number.
    sizes = {k: abs(around(z[k], reach * root(1 / curvature[k], 8).hi)) for k in z}
    interpolates, is_unique = lasso.is_interpolated(list(z)), True
    for j in range(lasso.p):
        if j in z:
            allowed = lasso.scales[j] > 0 and (z[j] > 0 or not lasso.positive)
            require(allowed and sizes[j].lo > 0, f"the witness's sign in column {j} is not proved", Rejected)
        elif lasso.scales[j] > 0:
            pull = (pulls[j] if lasso.positive else abs(pulls[j])) + reach * root(lasso.squares[j], 8).hi
            room, tie = lasso.threshold(j, bits).lo - pull, witness["ties"].get(str(j))
            holds = interpolates or (room >= 0 if tie is None else tie_holds(lasso, j, z, tie, bits))
            require(holds, f"the witness is not proved optimal in column {j}", Rejected)
            is_unique &= room > 0
    optimum = (lasso.objective(z, residual, bits) - Interval(ZERO, reach**2 / 2)).clipped()
    return optimum, lasso.floor(sizes, bits), is_unique


def enclose_answer(lasso: Lasso, point: Point, intercept: Fraction, bits: int) -> tuple[Interval, Interval]:
    """The answer's objective and its largest KKT violation."""
    require(lasso.fit_intercept or not intercept, "the answer has an intercept, but the problem has none")
    if lasso.positive and min(point.values(), default=ZERO) < 0:
        return INFINITE, INFINITE
    residual, weighted = lasso.residual(lasso.y, point | {lasso.p: intercept})
    *pulls, mean = (lasso.mean_product(x, weighted) for x in lasso.columns)
    mean *= lasso.fit_intercept
    sizes = [
        lasso.violation(j, point.get(j, ZERO), g - lasso.means[j] * mean, bits) for j, g in enumerate(pulls)
    ]
    sizes.append(around(abs(mean)))
    return lasso.objective(point, residual, bits), Interval(
        max(v.lo for v in sizes), max(v.hi for v in sizes)
    )


def enclosures(lasso: Lasso, certificate: Any, curvature: Point) -> dict[str, Interval]:
    """Everything that a certificate makes a claim about."""
    tol, bits = number(certificate["tol"]), integer(certificate["witness"]["root_bits"], 1, MOST_BITS)
    require(tol >= 0, "tol is negative")
    afford(100 * lasso.p, bits, bits)
    coef, intercept = (
        point_of(certificate["answer"]["coef"], lasso.p),
        number(certificate["answer"]["intercept"]),
    )
    objective, kkt = enclose_answer(lasso, coef, intercept, bits)
    optimum, floor, is_unique = enclose_solution(lasso, certificate["witness"], curvature, bits)
    if not is_unique:  # Of many solutions, the witness could pick a huge one to pardon a small, wrong answer.
        own = lasso.floor({k: around(abs(b)) for k, b in (coef | {lasso.p: intercept}).items()}, bits)
        floor = Interval(min(floor.lo, 2 * own.lo), floor.hi)
    excess = INFINITE if objective == INFINITE else (objective - optimum).clipped()
    allowance = around(tol) * optimum + around(ONE / 2) * floor * floor
    of_answer = {"objective": objective, "kkt": kkt, "excess": excess}
    return of_answer | {"optimum": optimum, "floor": floor, "allowance": allowance}


def claims_of(stored: Any) -> dict[str, Interval]:
    return {k: Interval(*(math.inf if e == "inf" else number(e) for e in ends)) for k, ends in stored.items()}


def verdict_of(claims: dict[str, Interval]) -> str:
    if claims["excess"].hi <= claims["allowance"].lo:
        return "optimal"
    return "suboptimal" if claims["excess"].lo > claims["allowance"].hi else "undecided"


def check_claims(lasso: Lasso, certificate: Any) -> str:
    claims = claims_of(certificate["claims"])
    truths = enclosures(lasso, certificate, prove_curvature(lasso, certificate["witness"]))
    require(claims.keys() == truths.keys(), f"the claims must be about {', '.join(truths)}")
    for name, truth in truths.items():
        holds = claims[name].lo <= truth.lo and truth.hi <= claims[name].hi
        require(holds, f"the claim about the {name} is not proved", Rejected)
    verdict = verdict_of(claims)
    require(certificate["verdict"] == verdict, f"the claims give another verdict: {verdict}", Rejected)
    return verdict


def check(certificate: Any, data: Any = None) -> str:
    """The verdict, once every claim is proved. Raise Rejected if one is not, ValueError for a bad file."""
    require_format(certificate, CERTIFICATE_FORMAT)
    copies = [copy for copy in (data, certificate.get("data")) if copy is not None]
    require(copies, "the certificate holds only a hash of its data; supply the data as well")
    try:
        for copy in copies:
            lasso = Lasso(certificate["problem"], copy)
            same = certificate["sha256"] == lasso.sha256
            require(same, "the hash differs: the certificate is about other data, lam or options", Rejected)
        return check_claims(lasso, certificate)
    except KeyError as error:
        raise ValueError(f"damaged file: the field {error} is missing") from error
    except (TypeError, AttributeError, ZeroDivisionError) as error:
        raise ValueError(f"damaged file: a field has the wrong form ({error})") from error


def shown(value: Any) -> str:
    return str(number(value) if type(value) is str and "/" in value and len(value) < 80 else value)


def summary(certificate: Any) -> str:
    """What a checked certificate says. Whoever wrote it chose lam, the options and tol, so they are shown."""
    settings = certificate["problem"]
    options = [name for name in ("fit_intercept", "standardize", "positive") if settings[name]]
    options += [f"l1_ratio = {shown(settings['l1_ratio'])}"] * (number(settings["l1_ratio"]) != 1)
    options += ["penalty_factor"] * (settings["penalty_factor"] is not None)
    outcome = f"the answer is {certificate['verdict']} at tol = {shown(certificate['tol'])}"
    return ", ".join([f"every claim is proved, and {outcome} for lam = {shown(settings['lam'])}", *options])


def main(paths: list[str]) -> int:
    try:
        require(len(paths) in (1, 2), "usage: python checker.py CERTIFICATE.json [DATA.json]")
        documents = list(map(load, paths))
        check(*documents)
    except Rejected as error:
        print(f"rejected: {error}")
        return 1
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(f"verified: {summary(documents[0])}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
