import os

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import lassocert as lc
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


def test_y_may_be_a_dask_series():
    assert (lc.Problem(X, dd.from_pandas(pd.Series(Y), npartitions=3), 1).y == Y).all()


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
    with pytest.raises(ValueError, match=r"one value for each|unexpected shape"):
        lc.solve(lc.Problem(lying, np.arange(5), 0.01, fit_intercept=False))


@pytest.mark.parametrize("height", [4, 6])
def test_a_part_must_keep_its_height(height):
    stream = streams.Stream([streams.Part(5, lambda: [np.ones((height, 3))])], 3)
    with pytest.raises(ValueError, match="no longer has its 5 rows"):
        lc.solve(lc.Problem(stream, np.arange(5), 0.01, fit_intercept=False))


def test_rows_that_come_in_another_order_each_time_prove_nothing():
    rng = np.random.default_rng(0)
    shuffled = LAZY["frame"]().map_partitions(lambda part: part.iloc[rng.permutation(len(part))])
    with pytest.raises(ValueError, match=r"differs each time.*persist"):
        lc.certify(lc.Problem(shuffled, Y, 0.01), np.zeros(12), Y.mean())


def test_a_partitions_columns_go_by_name():
    frame = pd.DataFrame(X, columns=NAMES)
    parts = [frame[:4000], frame[4000:][NAMES[::-1]]]
    mixed = dd.from_map(lambda k: parts[k], [0, 1], meta=frame[:0], enforce_metadata=False)
    assert (lc.Problem(mixed, Y, 0.01).in_memory().X == X).all()


@pytest.mark.external
def test_a_cluster_survives_the_death_of_a_worker(tmp_path):
    from distributed import Client

    doomed = tmp_path / "doomed"

    def die_if_doomed(block, block_id=None):
        if block_id[0] == 5 and doomed.exists():
            doomed.unlink()
            os._exit(1)
        return block

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        lazy = da.from_array(X, chunks=(1000, 12)).map_blocks(die_if_doomed, meta=X[:0])
        streamed = lc.Problem(lazy, Y, 0.01)
        doomed.touch()  # Only now, so that the death falls in the middle of a proof's pass.
        assert_agrees(streamed, lc.Problem(X, Y, 0.01))
    assert not doomed.exists()
