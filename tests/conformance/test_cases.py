import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from lassocert.conformance import cases as catalogue
from lassocert.conformance.cases import FAMILIES, SUITE_VERSION, select
from lassocert.conformance.truth import NoAnswer, truth_of

# A released version never changes. New cases get `since=SUITE_VERSION + 1`, and a new line here.
DIGESTS = {1: "53ae9dbfe2594552"}


def truth(id):
    return truth_of(select(cases=id)[0].request)


@pytest.mark.parametrize("version", range(1, SUITE_VERSION + 1))
def test_a_suite_version_is_the_same_everywhere(version):
    listed = [(case.level, case.request.to_json()) for case in select(suite_version=version)]
    assert hashlib.sha256(json.dumps(listed, sort_keys=True).encode()).hexdigest()[:16] == DIGESTS[version]


def test_every_case_has_a_readable_id_and_a_purpose():
    every = select()
    assert len({case.id for case in every}) == len(every) >= 300
    assert tuple(dict.fromkeys(case.id.split("/")[0] for case in every)) == FAMILIES
    assert all(re.fullmatch(r"[a-z-]+/[\w.-]+", case.id) and case.hunts for case in every)


def test_selecting():
    assert {case.level for case in select("robust")} == {"core", "robust"}
    assert select(cases="ties") == select(cases=["ties/*", "ties/identity-2"])
    assert [case.id for case in select(cases=["ties/identity-4", "ties/*-2"])] == [
        "ties/identity-2",
        "ties/identity-4",
    ]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"level": "easy"}, "no level 'easy'"),
        ({"cases": ["ties", "tie"]}, "matches 'tie'"),
        ({"cases": []}, "no case"),
        ({"level": "core", "cases": "invalid"}, "up to level core"),
        ({"suite_version": 0}, "no suite version 0"),
        ({"suite_version": SUITE_VERSION + 1}, "no suite version"),
    ],
)
def test_a_choice_of_nothing_is_an_error(choice, message):
    with pytest.raises(ValueError, match=message):
        select(**choice)


def test_a_pinned_version_leaves_later_cases_out(monkeypatch):
    old = select()[0]
    new = replace(old, id="ties/new", since=2)
    monkeypatch.setattr(catalogue, "_all_cases", lambda: (old, new))
    monkeypatch.setattr(catalogue, "SUITE_VERSION", 2)
    assert (select(suite_version=1), select()) == ([old], [old, new])


def test_only_the_cases_meant_to_have_no_answer_have_none():
    found = [case for case in select() if isinstance(truth_of(case.request), NoAnswer)]
    assert found == select(cases=["invalid", "overflow/*-overflows*", "seen/coef-overflow"])


def test_breakpoints_are_exact():
    for case in select(cases="breakpoints/at-*"):
        below, at, above = (truth(case.id.replace("/at-", f"/{side}-")) for side in ("below", "at", "above"))
        assert at.reference.ties
        assert not np.array_equal(below.reference.signs, above.reference.signs)


def test_problems_built_backwards_have_the_chosen_solution():
    assert list(truth("closed-form/backwards-weak").coef) == [4, 0, 0.125, 0, -0.125]


def test_the_conditioning_ladder_reaches_its_label():
    for power in (2, 8, 15):
        X = select(cases=f"conditioning/spectrum-1e{power}-small-lam")[0].request.X
        assert np.log10(np.linalg.cond(X)) == pytest.approx(power, abs=0.3)


def test_the_problem_that_families_distort_has_a_zero_and_both_signs():
    assert set(truth("predict/new-rows").reference.signs) == {-1, 0, 1}


def test_dependent_columns_give_many_solutions():
    names = ["duplicate", "triplicate", "negated", "averaged", "one-hot", "duplicate-idle", "doubled"]
    assert [truth(f"dependent/{name}").unique for name in names] == [False] * 5 + [True] * 2
