from lassocert.conformance.studies.table import Study
from reports.precision import findings


def row(solver="peer", digits=9.0, **more):
    figures = {"coef_digits": digits, "coef_limit": 9.0, "coef_error": 1.0, "status": "answered"}
    place = {"design": "spectrum", "condition": 1.0, "repeat": 0, "tol": "tight", "solver_tol": 1e-12}
    return {"solver": solver, **figures, **place, **more}


def test_ours_is_held_to_the_best_peer_on_each_problem():
    level = [row("builtin", 8.5), row(), row(digits=None)]
    ours, best = row("builtin", 8.4, repeat=1), row(tol="default", repeat=1)
    study = Study((*level, ours, row(digits=1.0, repeat=1), best, row("builtin", 16.0, repeat=1, tol=0.0)))
    assert findings.behind_a_peer(study, "tight") == [(ours, best)]


def test_a_solvers_reach_ends_at_its_first_miss():
    study = Study(tuple(row(digits=digits, condition=10.0**k) for k, digits in enumerate([9, 3, 2, 9])))
    assert (findings.keeps_up_to(study, 3), findings.keeps_up_to(study, 10)) == (10, None)


def test_an_error_counts_once_and_only_where_the_data_fixes_the_answer():
    counted = (row(), row(tol="default", solver_tol=None))
    others = (row(coef_limit=2.9), row(coef_error=None), row(solver_tol=None), row(tol=0.0, solver_tol=0.0))
    assert findings.determined(Study(counted + others)).rows == counted
