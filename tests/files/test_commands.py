import csv
import io
import json
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from importlib import import_module

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lassocert as lc

LAM = 5.0


@pytest.fixture
def bread(examples):
    return examples / "bread.csv", "--target", "volume"


@pytest.fixture
def problem(examples):
    frame = pl.read_csv(examples / "bread.csv")
    return lambda lam=LAM, **options: lc.Problem(frame.drop("volume"), frame["volume"], lam, **options)


@pytest.fixture
def certify(run, bread, write, problem):
    """Certify, at LAM, the solution of a problem that may be another one."""

    def certify(*flags, lam=LAM, form="{!r}", change=None, **options):
        fit = lc.solve(problem(lam, **options), tol=1e-14)
        values = {"const": fit.intercept} | dict(zip(fit.feature_names, fit.coef.tolist(), strict=True))
        values |= {name: values[name] * factor for name, factor in (change or {}).items()}
        path = write("".join(f"{name},{form.format(value)}\n" for name, value in values.items()), "coef.csv")
        return run("certify", *bread, "--lam", LAM, "--coef", path, *flags)

    return certify


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))


def furthest_off(out):
    return out.partition("furthest off")[2].splitlines()[1].split()[0]


@pytest.mark.parametrize("command", ["solve", "certify", "reference", "path", "cv"])
def test_the_example_in_the_help_runs(run, examples, tmp_path, monkeypatch, command):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    example = import_module(f"lassocert.cli.{command}").__doc__.partition("example:\n")[2].splitlines()[0]
    assert example in run(command, "--help").out
    words = shlex.split(example)[1:]
    outcome = run(*words)
    assert (outcome.status, outcome.err) == (0, "")
    assert "60 rows, 8 features" in outcome.out
    if "--plot" in words:
        assert (tmp_path / words[-1]).read_bytes().startswith(b"\x89PNG")


def check_glmnet_fit(run, bread, path, *flags):
    command = ("certify", *bread, "--lam", LAM, "--standardize", "--coef", path, *flags)
    outcome = run(*command)
    assert outcome.status == 0 and "\noptimal\n" in outcome.out
    rows = rows_of(path)
    for changed in range(1, len(rows)):
        name, value = rows[changed]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([*rows[:changed], [name, float(value) + 0.125], *rows[changed + 1 :]])
        outcome = run(*command)
        assert outcome.status == 1 and "\nsuboptimal\n" in outcome.out
        assert furthest_off(outcome.out) == name
        assert name == "(Intercept)" or f"worst columns   {name} " in outcome.out


def test_the_shipped_glmnet_fit_is_certified_and_any_change_is_named(run, bread, examples, write):
    check_glmnet_fit(run, bread, write((examples / "bread_glmnet.csv").read_bytes()))


@pytest.mark.external
def test_a_fresh_glmnet_elastic_net_is_certified_and_any_change_is_named(run, tmp_path):
    script = f"""
        fit <- glmnet::glmnet(as.matrix(mtcars[-4]), mtcars$hp, lambda = {LAM}, alpha = 0.5, thresh = 1e-16)
        write.csv(as.matrix(coef(fit)), "coef.csv")
        write.csv2(mtcars, "cars.csv")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    cars, flags = (tmp_path / "cars.csv", "--target", "hp"), ("--l1-ratio", 0.5, "--convention", "glmnet")
    check_glmnet_fit(run, cars, tmp_path / "coef.csv", *flags)


def test_solve_saves_every_bit_and_certify_reads_it_back(run, bread, problem, tmp_path):
    flags = ("--lam", LAM, "--l1-ratio", 0.5, "--penalty-factor", "Sugar=0", "--standardize", "--positive")
    assert (
        run("solve", *bread, *flags, "--csv", tmp_path / "a.csv", "--json", tmp_path / "a.json").status == 0
    )
    factors = [1, 1, 1, 0, 1, 1, 1, 1]
    fit = lc.solve(problem(l1_ratio=0.5, penalty_factor=factors, standardize=True, positive=True))
    saved = json.loads((tmp_path / "a.json").read_text())
    assert saved["coef"] == pytest.approx(fit.coef, rel=1e-9)
    assert [float(value) for _, value in rows_of(tmp_path / "a.csv")[1:]] == [
        saved["intercept"],
        *saved["coef"],
    ]
    assert any(len(repr(value)) > 16 for value in saved["coef"])
    for name in ("a.csv", "a.json"):
        assert run("certify", *bread, *flags, "--coef", tmp_path / name).status == 0


def test_target_and_weights_from_files_of_their_own(run, write, tmp_path):
    np.save(tmp_path / "X.npy", [[1.0], [2.0]])
    files = ("--target-file", write("y\n3\n1,500\n", "y.csv"), "--weights-file", write("1 3", "w.txt"))
    command = ("solve", tmp_path / "X.npy", *files, "--lam", 0, "--no-intercept", "--target-separator", ";")
    assert "pass --target-decimal point" in run(*command).err
    assert run(*command, "--target-decimal", "comma", "--json", tmp_path / "a.json").status == 0
    assert json.loads((tmp_path / "a.json").read_text())["coef"] == pytest.approx([12 / 13])


def test_reference_gives_the_digits_of_the_exact_answer(run, write, tmp_path):
    flags = ("--target", "y", "--lam", "1/3", "--no-intercept", "--digits", 60, "--solution-set")
    outcome = run("reference", write("a,b,y\n1,1,-1\n"), *flags, "--csv", tmp_path / "a.csv")
    assert outcome.status == 0 and "2 tied columns" in outcome.out
    total = sum(Fraction(value) for _, value in rows_of(tmp_path / "a.csv")[1:])
    assert abs(total + Fraction(2, 3)) < Fraction(1, 10**60)


def test_path_and_cv_save_what_the_library_computes(run, bread, problem, tmp_path):
    outputs = ("--lams", "1,30,5", "--csv", tmp_path / "a.csv", "--json", tmp_path / "a.json")
    assert run("path", *bread, *outputs).status == 0
    header, *rows = rows_of(tmp_path / "a.csv")
    path = lc.solve_path(problem(), [1, 30, 5])
    assert header == ["lam", "(Intercept)", *path.feature_names]
    assert np.array(rows, float) == pytest.approx(np.column_stack([path.lams, path.intercepts, path.coefs]))
    assert json.loads((tmp_path / "a.json").read_text())["coefs"] == np.array(rows, float)[:, 2:].tolist()

    assert run("cv", *bread, *outputs, "--folds", 3, "--seed", 7, "--rule", "1se").status == 0
    result = lc.cross_validate(problem(), [1, 30, 5], cv=3, seed=7, rule="1se")
    assert np.array(rows_of(tmp_path / "a.csv")[1:], float)[:, 1] == pytest.approx(result.mean_error)
    assert run("certify", *bread, "--lam", result.lam, "--coef", tmp_path / "a.json").status == 0


@pytest.mark.parametrize(
    ("solved", "advice", "flags"),
    [
        ({"lam": 2.5}, "--convention rss/n", ("--convention", "rss/n")),
        ({"lam": LAM / 60}, "--convention rss/2", ("--convention", "rss/2")),
        ({"lam": 0.37}, "--lam 0.37.", ("--lam", 0.37)),
        ({"standardize": True}, "add --standardize", ("--standardize",)),
        (
            {"standardize": True, "lam": 3},
            "add --standardize, and use --lam 3.0",
            ("--standardize", "--lam", 3),
        ),
        ({"l1_ratio": 0.25}, "--lam 5.0 --l1-ratio 0.25", ("--l1-ratio", 0.25)),
        ({"fit_intercept": False}, "add --no-intercept", ("--no-intercept",)),
        ({"lam": 1e4}, "or more", ("--lam", 1e4)),
    ],
)
def test_the_problem_that_they_do_solve_is_named(certify, solved, advice, flags):
    outcome = certify(**solved)
    assert outcome.status == 1 and advice in outcome.out
    assert certify(*flags, **solved).status == 0


@pytest.mark.parametrize(
    ("form", "precision"), [("{:.3g}", "3 significant digits"), ("{:.2f}", "2 decimals")]
)
def test_rounding_is_blamed_only_when_it_is_the_cause(certify, form, precision):
    outcome = certify(form=form)
    assert outcome.status == 1 and precision in outcome.out and "explains all of the excess" in outcome.out
    outcome = certify(form=form, change={"protein": 2})
    assert "under 1% of it" in outcome.out and furthest_off(outcome.out) == "protein"
    assert "are optimal" not in outcome.out


def test_an_intercept_is_never_assumed(run, bread, problem, write):
    fit = lc.solve(problem())
    command = ("certify", *bread, "--lam", LAM, "--coef", write("\n".join(map(repr, fit.coef.tolist()))))
    outcome = run(*command)
    assert outcome.status == 2 and "--intercept" in outcome.err
    assert [run(*command, "--intercept", b0).status for b0 in (fit.intercept, "best", 0)] == [0, 0, 1]
    assert run(*command, "--intercept", "best", "--convention", "penalized-intercept").status == 2


@pytest.mark.parametrize("labels", [("(Intercept)", "(Intercept)"), ("X.Intercept.", "X.Intercept..1")])
def test_the_column_of_ones_from_model_matrix(run, write, labels):
    data = write('"","(Intercept)","a","y"\n"1",1,-1,3\n"2",1,1,7\n')
    coef = write('"","s0"\n"{}",5\n"{}",0\n"a",1.5\n'.format(*labels), "coef.csv")
    assert run("certify", data, "--target", "y", "--lam", 0.5, "--coef", coef).status == 0


def test_errors_and_a_saved_certificate(certify, run, bread, tmp_path):
    outcome = certify("--errors", "--save", tmp_path / "proof.json", "--json", tmp_path / "a.json")
    assert outcome.status == 0
    assert min(map(float, json.loads((tmp_path / "a.json").read_text())["correct_digits"])) > 6
    assert run("verify", tmp_path / "proof.json", *bread).status == 0


def test_names_stay_text(run, write, tmp_path):
    data = (write("=1+1,\x1b[31mred,y\n1,0,2\n0,1,5\n1,1,3\n"), "--target", "y", "--lam", 0.01)
    outcome = run("solve", *data, "--csv", tmp_path / "a.csv")
    assert "red" in outcome.out and "\x1b" not in outcome.out
    assert rows_of(tmp_path / "a.csv")[2][0] == "'=1+1"
    assert run("certify", *data, "--coef", tmp_path / "a.csv").status == 0


def test_a_name_that_the_terminal_cannot_show(run, write, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert run("solve", write("\u6c34,y\n1,2\n2,5\n"), "--target", "y", "--lam", 0.1).status == 0
    assert rb"\u6c34" in sys.stdout.buffer.getvalue()


def test_running_out_of_memory_is_one_message(run, bread, monkeypatch):
    monkeypatch.setattr("lassocert.join.solve", lambda *_: np.empty(2**55))
    outcome = run("solve", *bread, "--lam", 1)
    assert outcome.status == 2 and outcome.err.startswith("lassocert: out of memory")


def test_a_failed_run_leaves_every_file_as_it_was(run, write, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("no space left")

    monkeypatch.setattr("lassocert.archive.save_certificate", full_disk)
    good, bad, old = write("a,y\n1,2\n3,5\n"), write("a,y\n1,?\n", "bad.csv"), write("old", "old.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for data, flags, cause in [
        (bad, (), "row 2"),
        (tmp_path / "absent.csv", (), "no file"),
        (good, ("--l1-ratio", 2), "l1_ratio"),
        (good, ("--json", good), "named twice"),
        (good, ("--json", tmp_path / "no" / "a.json"), "no folder"),
        (good, ("--save", tmp_path / "proof.json"), "no space left"),
    ]:
        outcome = run("solve", data, "--target", "y", "--lam", 1, "--csv", old, *flags)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1) and cause in outcome.err
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("reference", "--lam", 1, "--digits", 10**6), "limit of 10,000"),
        (("path", "--count", 10**9), "from 1 to 10,000"),
        (("path", "--plot", "a.docx"), ".png"),
        (("cv", "--folds", 10**9), "number of rows"),
        (("solve", "--lam", "nan"), "not a number"),
        (("solve", "--lam", 1, "--encoding", "hex"), "not an encoding"),
    ],
)
def test_bad_usage(run, bread, words, cause):
    outcome = run(*words, *bread)
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1


@pytest.mark.parametrize("library", [pd, pl])
def test_python_calls_carry_a_frames_names(examples, library):
    frame = library.read_csv(examples / "bread.csv")
    names = tuple(frame.columns[:-1])
    problem = lc.Problem(frame[list(names)], frame["volume"], LAM, sample_weight=frame["salt"])
    fit = lc.solve(problem)
    assert fit.feature_names == lc.solve_path(problem, count=2).feature_names == names
    assert lc.cross_validate(problem, count=2).fit.feature_names == names
    assert lc.certify(problem, fit.coef + np.eye(8)[4], fit.intercept).worst_columns[0].name == "protein"
    assert "protein" in repr(lc.solve_reference(problem))
