import csv
import os
import subprocess
import sys
import time
import warnings
from contextlib import chdir

import joblib
import numpy as np
import pytest
from matplotlib.figure import Figure

import lassocert as lc
from lassocert.cli import main
from tests.conformance.gallery import correctly_rounded

X = np.array([[1.0, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
TEXTBOOK = {"design": (X, X @ [2, 1, 0]), "lam": 0.25}  # lam = 0.5, and the solution is (1.5, 0.5, 0).
SMALL = {"columns": 3, "samples": 6, "repeats": 1}

SOLVER_SOURCE = """
import os
import signal

import numpy as np


def ridge(X, y, lam):
    if X.std() > float(os.environ.get("KILL_ABOVE", "inf")):
        os.kill(int(os.environ["STUDY_PID"]), signal.SIGKILL)
        os._exit(0)
    with open("calls", "a") as calls:
        print(X.std(), file=calls)
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
"""


def row_for(answer):
    return lc.study(lambda X, y, lam: answer, **TEXTBOOK).rows[0]


def accuracy(rows):
    return [{**row, "seconds": None} for row in rows]


def test_each_measure_against_its_value_by_hand():
    row = row_for(([1.5, 0.5015, 0], 0))
    assert (row["coef_error"], row["kkt"]) == pytest.approx((1e-3, 0.0015 / 5**0.5))
    assert (row["coef_digits"], row["fit_digits"], row["objective_digits"]) == (3.0, 3.17, 6.05)
    assert (row["status"], row["warned"], row["nonzeros"], row["measured_condition"]) == (
        "answered",
        False,
        2,
        1,
    )
    row = row_for(([0, 0, 1e-300], 0))
    assert (row["coef_digits"], row["false_nonzeros"], row["missed_nonzeros"]) == (0, 1, 2)


@pytest.mark.parametrize(
    ("answer", "status", "digits"),
    [
        ([1.5, 0.5, 0], "answered", 16),
        ([1e308, -1e308, 0], "answered", 0),
        ([np.nan, 0, 0], "not finite", 0),
        ([1.5], "malformed", None),
        (lc.Answer(status="refused"), "refused", None),
        (lc.Answer(status="unsupported"), "skipped", None),
    ],
)
def test_every_kind_of_answer_gets_a_row(answer, status, digits):
    row = row_for(answer)
    assert (row["status"], row["coef_digits"]) == (status, digits)


def test_coefficients_are_not_measured_where_they_are_not_unique():
    row = lc.study(lambda X, y, lam: ([1.5, 0], 0), design=(X[:, [0, 0]], 2 * X[:, 0]), lam=0.25).rows[0]
    assert (row["unique"], row["coef_digits"], row["coef_limit"], row["fit_digits"]) == (
        False,
        None,
        None,
        16,
    )


def test_the_limit_falls_with_conditioning_and_precision_and_rounding_the_truth_loses_nothing():
    study = lc.study(correctly_rounded, condition=[1, 1e4], dtype=["float64", "float32"], lam=1e-6, **SMALL)
    assert [row["coef_limit"] for row in study.rows] == pytest.approx([15.7, 7, 12, 3.3], abs=0.8)
    assert [row["coef_digits"] for row in study.rows] == pytest.approx([16, 7.7, 16, 7.7], abs=0.6)


def test_tolerances_and_options_reach_only_solvers_that_take_them():
    study = lc.study({"own": correctly_rounded, "none": lambda X, y, lam: X[0]}, tol=["tight", 0], **TEXTBOOK)
    assert [row["solver_tol"] for row in study.rows] == [1e-12, None, 0, None]
    positive = lc.Problem(X, X @ [2, -1, 0], 0, positive=True)
    own, none = lc.study([correctly_rounded, lambda X, y, lam: X[0]], design=positive, lam=1e-3).rows
    assert (own["nonzeros"], own["missed_nonzeros"], none["status"]) == (1, 0, "skipped")


def test_the_seed_decides_the_table_whatever_the_backend():
    from distributed import Client

    def table(**keywords):
        return accuracy(lc.study(lambda X, y, lam: X[0], condition=[1, 10, 100], **SMALL, **keywords).rows)

    serial = table()
    assert table(seed=1) != serial
    client = Client(
        processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None, protocol="inproc://"
    )
    with client, joblib.parallel_config(backend="dask"):
        assert table(n_jobs=2) == serial


@pytest.mark.external
def test_worker_processes_give_the_same_table():
    tables = [
        lc.study(["sklearn-lars", "glmnet"], condition=[1, 1e4], n_jobs=jobs, **SMALL) for jobs in (1, 2)
    ]
    assert accuracy(tables[0].rows) == accuracy(tables[1].rows)
    assert min(tables[0].where(condition=1).values("coef_digits")) > 10


@pytest.mark.external
def test_a_dask_cluster_gives_the_same_table_and_its_workers_do_the_work():
    from distributed import Client

    def process_id(X, y, lam):
        warnings.warn(str(os.getpid()), stacklevel=1)
        return X[0]

    def table():
        return lc.study(["sklearn-lars", process_id], condition=[1, 10, 100, 1e4], **SMALL)

    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread, workers = table(), client.run(os.getpid).values()
    assert accuracy(spread.where(solver="sklearn-lars").rows) == accuracy(
        table().where(solver="sklearn-lars").rows
    )
    assert {int(said.split()[-1]) for said in spread.where(solver="process_id").values("message")} <= {
        *workers
    }


def test_threads_never_give_one_solvers_warning_to_another():
    def quiet(X, y, lam):
        time.sleep(0.01)
        return X[0]

    def loud(X, y, lam):
        time.sleep(0.005)
        warnings.warn("unsure", stacklevel=1)
        return X[0]

    with joblib.parallel_config(backend="threading"):
        study = lc.study([quiet, loud], n_jobs=4, **TEXTBOOK | {"lam": np.linspace(0.1, 0.9, 8)})
    assert [row["warned"] for row in study.rows] == [False, True] * 8


def test_giving_up_never_raises_a_median():
    answers = {0.5: [1.5, 0.5, 0], 1.0: lc.Answer(status="refused"), 1.5: lc.Answer(status="refused")}
    study = lc.study(lambda X, y, lam: answers[round(lam, 9)], **TEXTBOOK | {"lam": [0.25, 0.5, 0.75]})
    assert (study.where(lam=0.25).digits(), study.digits()) == (16, 0)
    assert lc.study(lambda X, y, lam: lc.Answer(status="unsupported"), **TEXTBOOK).digits() is None


def test_a_users_own_data_sweeps_lam_and_records_its_value():
    study = lc.study(correctly_rounded, design=TEXTBOOK["design"])
    assert study.values("absolute_lam") == pytest.approx([2e-6, 2e-5, 2e-4, 2e-3, 2e-2, 2e-1])


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_killed_study_resumes_to_the_same_table(tmp_path, capsys):
    def table(folder):
        with open(tmp_path / folder / "study.csv", newline="") as file:
            return accuracy(csv.DictReader(file))

    (tmp_path / "mine.py").write_text(SOLVER_SOURCE)
    axes = {"design": "ar1", "correlation": 0.5, "scale": [1, 10, 100, 1000], **SMALL}
    calling = f"lassocert.study('mine.py:ridge', csv='resumed/study.csv', **{axes})"
    script = (
        f"import os, lassocert; os.environ.update(STUDY_PID=str(os.getpid()), KILL_ABOVE='30'); {calling}"
    )
    with chdir(tmp_path):
        for folder in ("resumed", "whole"):
            os.mkdir(folder)
        assert subprocess.run([sys.executable, "-c", script]).returncode == -9
        os.remove("calls")
        words = "study mine.py:ridge --design ar1 --correlation 0.5 --scale 1..1e3 --columns 3 --samples 6"
        assert main([*words.split(), "--repeats", "1", "--jobs", "1", "--out", "resumed"]) == 0
        assert min(np.loadtxt("calls")) > 30
        lc.study("mine.py:ridge", csv="whole/study.csv", **axes)
    assert table("resumed") == table("whole")
    assert len(table("whole")) == 4
    assert sorted(os.listdir(tmp_path / "resumed")) == [
        "coef.png",
        "fit.png",
        "kkt.png",
        "objective.png",
        "study.csv",
    ]
    assert capsys.readouterr().out.splitlines()[1].split() == ["scale", "limit", "ridge"]


def test_a_study_does_not_resume_with_other_settings_or_code(tmp_path):
    def interrupted(X, y, lam):
        if lam > 1:
            raise KeyboardInterrupt
        return X[0]

    settings = {**TEXTBOOK, "lam": [0.25, 0.75], "csv": tmp_path / "study.csv"}
    with pytest.raises(KeyboardInterrupt):
        lc.study(interrupted, **settings)
    edited = lc.declare(lambda X, y, lam: X[1], name="interrupted")
    for solver, change in ((interrupted, {"seed": 1}), (interrupted, {"design": (X, X[:, 0])}), (edited, {})):
        with pytest.raises(ValueError, match="unfinished study with other settings"):
            lc.study(solver, **settings | change)


def test_the_csv_keeps_names_as_text_and_replaces_only_a_study(tmp_path):
    path = tmp_path / "study.csv"
    for _ in range(2):
        lc.study({"=1+1": correctly_rounded}, csv=path, **TEXTBOOK)
    assert path.read_text().splitlines()[1].startswith("'=1+1,own,3,")
    path.write_text("my,data\n")
    with pytest.raises(ValueError, match="not overwritten"):
        lc.study(correctly_rounded, csv=path, **TEXTBOOK)
    assert path.read_text() == "my,data\n"


def test_the_command_reads_a_users_own_file(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("def fixed(X, y, lam):\n    return [1.5, 0.5015, 0], 0\n")
    np.savetxt(tmp_path / "data.csv", np.c_[X, X @ [2, 1, 0]], delimiter=",", header="a,b,c,y", comments="")
    with chdir(tmp_path):
        assert main(["study", "--target", "y"]) == 2
        assert (
            main(["study", "mine.py:fixed", "--data=data.csv", "--target=y", "--lam=0.25", "--jobs=1"]) == 0
        )
    assert capsys.readouterr().out.splitlines()[2].split()[::2] == ["0.25", "3.0"]


def test_the_command_replaces_only_the_plots_of_a_study(tmp_path, capsys):
    (tmp_path / "fit.png").write_text("mine")
    assert main(["study", "--out", str(tmp_path)]) == 2
    assert "fit.png is not from an earlier study" in capsys.readouterr().err
    assert (tmp_path / "fit.png").read_text() == "mine"


def test_the_plots_draw_what_was_measured():
    def doubtful(X, y, lam):
        warnings.warn("unsure", stacklevel=1)
        return lc.Answer(np.array([1.5, 0.5015, 0]), extra_precision=True)

    study = lc.study({"_$a": doubtful}, **TEXTBOOK | {"lam": [0.25, 0.75], "dtype": ["float64", "float32"]})
    figure = lc.plot_study(study, along="lam", figure=Figure())
    assert [ax.get_title() for ax in figure.axes] == [
        "your data, dtype float64",
        "your data, dtype float32",
    ]
    limit, line, silent, warned, ringed = (drawn.get_ydata().tolist() for drawn in figure.axes[0].lines)
    assert (line, silent, warned, ringed) == ([3, 0], [], [3, 0], [3, 0])
    assert min(limit) > 14
    assert figure.legends[0].get_texts()[0].get_text() == "_$a"
    by_solver = lc.plot_study(study, lines="dtype", figure=Figure())
    assert [ax.get_title() for ax in by_solver.axes] == ["_$a"]
    assert [text.get_text() for text in by_solver.legends[0].get_texts()[:2]] == [
        "dtype float64",
        "dtype float32",
    ]
    marks = lc.plot_kkt(study, figure=Figure()).axes[0].lines[1]
    assert marks.get_ydata().tolist() == [row["coef_error"] for row in study.rows]
