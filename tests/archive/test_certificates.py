import copy
import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import lassocert as lc
from lassocert import archive
from lassocert.certificate import checker
from tests import datasets
from tests.small_problems import fractions, tied_problem

VERSION_1 = Path(__file__).with_name("version_1.json")


def example():
    """The problem in VERSION_1. Every option matters to it, and column 3 duplicates column 0."""
    X = [[1, 2, 0.5, 1], [3, -1, 2, 3], [0.25, 4, -3, 0.25], [-2, 1, 1, -2], [5, 0.1, -1, 5]]
    options = {"sample_weight": [1, 2, 1, 3, 1], "penalty_factor": [1, 0.5, 2, 1], "standardize": True}
    return lc.Problem(X, [2, 7, -1, -3, 9.5], Fraction(1, 10), **options)


def saved(path, problem, coef=None, intercept=0.0, **options):
    if coef is None:
        coef, intercept = lc.solve_reference(problem).rounded()
    certificate = lc.certify(problem, coef, intercept)
    lc.save_certificate(path, problem, certificate, **options)
    return certificate


def leaves(node, place=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*place, key))
    else:
        yield place, node


def with_value(document, place, *value):
    """A copy with a new value at `place`, or without that field."""
    changed = node = copy.deepcopy(document)
    for key in place[:-1]:
        node = node[key]
    if value:
        node[place[-1]] = value[0]
    else:
        del node[place[-1]]
    return changed


def hexadecimal(value):
    return f"{value.numerator:#x}/{value.denominator:#x}"


def is_accepted(document):
    with suppress(ValueError):
        return archive.verify_document(document, None).verified
    return False


@pytest.fixture(scope="module")
def document():
    return checker.load(VERSION_1)


def test_a_version_1_certificate_still_verifies():
    assert lc.verify(VERSION_1).verdict == "optimal"
    assert lc.verify(VERSION_1, example())


def test_the_checker_runs_alone(tmp_path, document):
    def run(*paths):
        done = subprocess.run([sys.executable, "-I", "-S", script, *paths], capture_output=True, text=True)
        return done.returncode, (done.stdout + done.stderr).split(":")[0]

    script = shutil.copy(checker.__file__, tmp_path)
    saved(tmp_path / "c.json", example())
    archive.save_data(tmp_path / "data.json", example())
    (tmp_path / "false.json").write_text(json.dumps(document | {"verdict": "suboptimal"}))
    assert run(tmp_path / "c.json", tmp_path / "data.json") == (0, "verified")
    assert run(tmp_path / "false.json") == (1, "rejected")
    assert run() == (2, "usage")


def test_every_falsified_field_is_rejected(document):
    for place, value in leaves(document):
        assert not is_accepted(with_value(document, place)), place
        if place[0] == "claims":  # Widening is no lie, so move this end onto the other, and past it.
            other = checker.number(document["claims"][place[1]][1 - place[2]])
            lies = [hexadecimal(other), hexadecimal(other + (-1) ** place[2])]
        elif place[0] == "witness" and place[1] not in ("point", "ties"):
            lies = [1]
        elif isinstance(value, bool):
            lies = [not value]
        elif place[-1] in ("format", "verdict", "sha256"):
            lies = ["suboptimal", "undecided", value[::-1]]
        elif "at" in place or "shape" in place or "version" in place:
            lies = [value + 1, value - 1]
        else:
            lies = [
                hexadecimal(checker.number(value) * (1 + step))
                for step in (Fraction(1, 2**52), -Fraction(1, 8))
            ]
        for lie in [*lies, None, "nan", [], {}]:
            assert not is_accepted(with_value(document, place, lie)), (place, lie)


def test_falsified_data_is_rejected_even_with_a_fresh_hash(document):
    for place, value in leaves(document["data"]["columns"][:2], ("data", "columns")):  # The support.
        forged = with_value(document, place, value + 1)
        forged["sha256"] = checker.Lasso(forged["problem"], forged["data"]).sha256
        assert "not proved" in archive.verify_document(forged, None).reason


def test_falsified_data_inside_is_rejected_when_true_data_is_given(document):
    assert not archive.verify_document(with_value(document, ("data", "y", 0), 3), document["data"])


@pytest.mark.parametrize("ties", [{}, {"2": [-(2.0**50), 2.0**50, 0, 0]}])
def test_a_huge_solution_as_witness_buys_no_pardon(tmp_path, ties):
    first, second = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    X = np.c_[first, first + second * 2.0**-50, second]
    problem = lc.Problem(X, 2 * first + second, 0, fit_intercept=False)
    assert saved(tmp_path / "c.json", problem, [0, 0, 0], include_data=True).verdict == "suboptimal"
    forged = checker.load(tmp_path / "c.json")
    forged["witness"] |= {"point": [2 - 2.0**50, 2.0**50, 0], "ties": ties, "curvature_bits": 120}
    lasso = checker.Lasso(forged["problem"], forged["data"])
    truths = checker.enclosures(lasso, forged, checker.prove_curvature(lasso, forged["witness"]))
    forged["claims"] = {name: [hexadecimal(t.lo), hexadecimal(t.hi)] for name, t in truths.items()}
    assert not is_accepted(forged | {"verdict": "optimal"})
    assert is_accepted(forged | {"verdict": "undecided"})


def test_the_outcome_says_which_problem_was_proved():
    assert lc.verify(VERSION_1).reason.endswith(
        "at tol = 1e-08 for lam = 1/10, fit_intercept, standardize, penalty_factor"
    )


def check_round_trip(seed, path):
    problem, rng = tied_problem(seed), random.Random(seed)
    truth = lc.solve_reference(problem)
    coef, intercept = truth.rounded()
    coef[rng.randrange(problem.p)] += rng.choice([0, 0, 1e-12, -1e-3, 1])
    certificate = saved(path, problem, coef, intercept)
    assert lc.verify(path, problem).verdict == certificate.verdict != "undecided"
    return certificate.verdict


def test_saved_verdicts_agree_with_certify(tmp_path):
    assert {check_round_trip(seed, tmp_path / "c.json") for seed in range(40)} == {"optimal", "suboptimal"}


def check_false_witnesses(seed, path):
    """Whatever the checker accepts must enclose the truth. Returns how many it accepted."""
    problem, rng = tied_problem(seed), random.Random(seed)
    other = problem.with_lam(rng.choice([problem.lam, problem.lam * 1.01, 0.3]))
    saved(path, other)
    document = checker.load(path)
    lasso = checker.Lasso(
        document["problem"] | {"lam": hexadecimal(Fraction(problem.lam))}, archive.data_of(problem)
    )
    truth, accepted = lc.solve_reference(problem).objective_bounds, 0
    for noise in (0, 1e-9, 1e-3, 1e-3, 0.3, 0.3):
        witness = copy.deepcopy(document["witness"])
        for vector in (witness["point"], *rng.choice([[], witness["ties"].values()])):
            vector["values"] = [
                hexadecimal(
                    checker.number(value) * Fraction(1 + rng.gauss(0, noise)) * (rng.random() > noise)
                )
                for value in vector["values"]
            ]
        with suppress(checker.Rejected):
            curvature = checker.prove_curvature(lasso, witness)
            optimum = checker.enclosures(lasso, document | {"witness": witness}, curvature)["optimum"]
            lo, hi = fractions([truth.lo, truth.hi])
            assert optimum.lo <= hi
            assert lo <= optimum.hi
            accepted += 1
    return accepted


def test_no_witness_proves_a_false_optimum(tmp_path):
    assert 60 < sum(check_false_witnesses(seed, tmp_path / "c.json") for seed in range(40)) < 230


@pytest.mark.parametrize(
    ("shape", "x_scale", "y_scale", "offset", "lam"),
    [
        ((60, 20), 1, 1, 0, 0.05),
        ((6, 15), 1, 1, 0, 0),
        ((12, 4), 1, 1, 1e14, 0.05),
        ((12, 4), 2.0**-1000, 1, 0, 2.0**-1004),
        ((12, 4), 1, 2.0**1000, 0, 2.0**996),
    ],
)
def test_hard_problems_verify(tmp_path, shape, x_scale, y_scale, offset, lam):
    X, y = datasets.autoregressive(*shape, 0.9)
    problem = lc.Problem(X * x_scale + offset, y * y_scale, lam)
    saved(tmp_path / "c.json", problem, include_data=True)
    assert lc.verify(tmp_path / "c.json").verdict == "optimal"


def test_the_hash_is_of_the_numbers_and_not_of_their_storage(tmp_path):
    X, y = np.array([[1, 0], [0, 2.5], [3, 0]]), [1, 2, 4]
    saved(tmp_path / "c.json", lc.Problem(X, y, 0.25))
    for same in (sparse.csr_array(X), np.asfortranarray(X, dtype=np.float32)):
        assert lc.verify(tmp_path / "c.json", lc.Problem(same, y, 0.25, penalty_factor=[1, 1]))
    for other in (
        lc.Problem(X, y, 0.5),
        lc.Problem(X, y, 0.25, positive=True),
        lc.Problem(X[:2], y[:2], 0.25),
    ):
        assert not lc.verify(tmp_path / "c.json", other)


def test_data_is_left_out_unless_asked_for(tmp_path):
    saved(tmp_path / "c.json", example())
    assert "9.5" not in (tmp_path / "c.json").read_text()
    with pytest.raises(ValueError, match="supply the data"):
        lc.verify(tmp_path / "c.json")


def test_a_certificate_of_another_problem_is_not_saved(tmp_path):
    certificate = lc.certify(example().with_lam(1), [1, 0, 0, 0])
    with pytest.raises(ValueError, match="another problem"):
        lc.save_certificate(tmp_path / "c.json", example(), certificate)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: "[1]", "not a"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade"),
        (lambda text: text.replace('"tol"', '"verdict": "optimal", "tol"'), "twice"),
        (lambda text: text.replace('"witness"', '"witless"'), "missing"),
        (lambda text: text.replace("9.5", "NaN"), "not a number"),
        (lambda text: text.replace("9.5", '"1e999999999"'), "not a number"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(tmp_path, damage, message):
    (tmp_path / "c.json").write_text(damage(VERSION_1.read_text()))
    with pytest.raises(ValueError, match=message):
        lc.verify(tmp_path / "c.json")
