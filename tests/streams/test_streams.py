import os

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.files import chunked
from lassocert.problem import streams
from tests import datasets
from tests.certificate.campaign import misses

X, Y = datasets.autoregressive(9000, 12, 0.7, nonzeros=5)
X = np.ascontiguousarray(X + np.arange(12) * 1e5)
NAMES = [f"x{j}" for j in range(12)]
WEIGHTS = np.arange(9000) % 7
LAZY = {
    "array": lambda: da.from_array(X, chunks=((5, 0, 4995, 4000), (5, 7))),
    "filtered array": lambda: da.from_array(X, chunks=500)[da.ones(9000, dtype=bool, chunks=500)],
    "frame": lambda: dd.from_pandas(pd.DataFrame(X, columns=NAMES), npartitions=3),
}


def assert_agrees(streamed, problem):
    fit = lc.solve(problem)
    for factor, verdict in ((1, "optimal"), (1 + 1e-7, "suboptimal")):
        certificate = lc.certify(streamed, fit.coef * factor, fit.intercept)
        assert (certificate.verdict, "float64" in certificate.proof) == (verdict, True)
        assert misses(certificate, lc.certify(problem, fit.coef * factor, fit.intercept)) == []
    assert lc.solve(streamed).coef == pytest.approx(fit.coef, abs=1e-10)


@pytest.mark.parametrize("kind", LAZY)
@pytest.mark.parametrize("options", [{}, {"sample_weight": WEIGHTS, "standardize": True, "l1_ratio": 0.5}])
def test_dask_agrees_with_memory(kind, options, monkeypatch):
    monkeypatch.setattr(streams, "MOST_COLLECTED", 0)
    streamed = lc.Problem(LAZY[kind](), da.from_array(Y), 0.01, **options)
    assert_agrees(streamed, lc.Problem(X, Y, 0.01, **options))


def test_work_that_needs_memory_collects_or_refuses(monkeypatch):
    streamed, problem = (lc.Problem(data, Y, 0.01) for data in (LAZY["array"](), X))
    assert lc.solve_reference(streamed, 20).rounded()[1] == lc.solve_reference(problem, 20).rounded()[1]
    assert lc.solve(streamed, "cd").coef == pytest.approx(lc.solve(problem).coef, abs=1e-6)
    monkeypatch.setattr(streams, "MOST_COLLECTED", 1000)
    fit = lc.solve_path(streamed, count=3)[-1]
    assert lc.certify(streamed.with_lam(fit.lam), fit.coef, fit.intercept, tol=0).verdict != "optimal"
    for work in (lc.solve_reference, lc.cross_validate):
        with pytest.raises(ValueError, match="needs X in memory"):
            work(streamed)


def test_a_bad_value_is_named():
    spoilt = X.copy()
    spoilt[5003, 2] = np.nan
    with pytest.raises(ValueError, match=r"from row 5,000, X\[3, 2\] is nan"):
        lc.solve(lc.Problem(da.from_array(spoilt, chunks=(1000, 12)), Y, 0.01))


@pytest.mark.parametrize("shape", [(4, 3), (6, 3), (5, 2)])
def test_a_block_of_another_shape_never_reaches_a_kernel(shape):
    lying = da.ones((5, 3)).map_blocks(lambda _: np.ones(shape), dtype=float)
    with pytest.raises(ValueError, match=r"no longer has|unexpected shape"):
        lc.solve(lc.Problem(lying, np.arange(5), 0.01, fit_intercept=False))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(chunked, "_CHUNK_VALUES", 13 * 700)
    frame = pd.DataFrame(X, columns=NAMES)
    frame.insert(5, "y", Y)
    frame.to_parquet(tmp_path / "data.parquet", row_group_size=4000)
    np.save(tmp_path / "data.npy", np.column_stack([X, Y]))
    return tmp_path, frame


@pytest.mark.parametrize(("name", "target"), [("data.parquet", "y"), ("data.npy", "x12")])
def test_a_large_file_is_streamed_to_the_same_answer(files, name, target, monkeypatch, capsys):
    folder = files[0]
    problem = [str(folder / name), "--target", target, "--lam", "0.01", "--standardize"]
    assert main(["solve", *problem, "--csv", str(folder / "held.csv")]) == 0
    monkeypatch.setattr(chunked, "STREAMED_VALUES", 0)
    monkeypatch.setattr(streams, "MOST_COLLECTED", 9000)
    assert main(["solve", *problem, "--csv", str(folder / "streamed.csv")]) == 0
    held, streamed = (pd.read_csv(folder / f"{how}.csv").iloc[:, 1] for how in ("held", "streamed"))
    assert streamed.tolist() == pytest.approx(held.tolist(), rel=1e-9)
    certify = ["certify", *problem, "--coef", str(folder / "held.csv")]
    assert main([*certify, "--convention", "glmnet", "--intercept", "best"]) == 0
    assert main([*certify, "--convention", "rss/n"]) == 1
    assert main(["cv", *problem[:3]]) == 2
    assert "needs X in memory" in capsys.readouterr().err


def test_a_missing_cell_in_a_streamed_file_is_named(files, monkeypatch, capsys):
    folder, frame = files
    frame.loc[8123, "x7"] = None
    frame.to_parquet(folder / "data.parquet", row_group_size=4000)
    monkeypatch.setattr(chunked, "STREAMED_VALUES", 0)
    assert main(["solve", str(folder / "data.parquet"), "--target", "y", "--lam", "0.01"]) == 2
    message = capsys.readouterr().err
    assert "row 8124" in message
    assert "x7" in message


@pytest.mark.external
def test_a_cluster_survives_the_death_of_a_worker(tmp_path):
    from distributed import Client

    marker = tmp_path / "died"

    def die_once(block, block_id=None):
        if block_id[0] == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        lazy = da.from_array(X, chunks=(1000, 12)).map_blocks(die_once, meta=X[:0])
        assert_agrees(lc.Problem(lazy, Y, 0.01), lc.Problem(X, Y, 0.01))
    assert marker.exists()
