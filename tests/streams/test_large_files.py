from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lassocert as lc
from lassocert import files
from lassocert.cli import main
from lassocert.files import chunked, npy, parquet
from lassocert.problem import streams
from tests import datasets

X, Y = datasets.autoregressive(9000, 12, 0.7, nonzeros=5)
TABLE = np.ascontiguousarray(np.insert(X + np.arange(12) * 1e5, 5, Y, axis=1))
NAMES = [f"x{j}" for j in range(13)]
WRITERS = {
    "data.parquet": lambda path, table: pl.DataFrame(table, NAMES).write_parquet(path, row_group_size=4000),
    "rows.npy": np.save,
    "columns.npy": lambda path, table: np.save(path, np.asfortranarray(table)),
    "swapped.npy": lambda path, table: np.save(path, np.asfortranarray(table, ">f8")),
    "records.npy": lambda path, table: np.save(path, np.rec.fromarrays(table.T, names=NAMES)),
}


@pytest.fixture
def stream_everything(monkeypatch):
    monkeypatch.setattr(chunked, "_CHUNK_VALUES", 13 * 700)
    monkeypatch.setattr(npy, "_CHUNKS_PER_PART", 5)
    monkeypatch.setattr(chunked, "STREAMED_VALUES", 0)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("columns", [[0, 1, 2], [12, 3, 7]])
def test_every_bit_arrives(tmp_path, stream_everything, name, columns):
    WRITERS[name](tmp_path / name, TABLE)
    data = files.read(tmp_path / name, "x5", features=[f"x{j}" for j in columns])
    assert (data.X.collect() == TABLE[:, columns]).all() and (data.y == Y).all()
    assert lc.solve(lc.Problem(data.X, data.y, 0.01)).coef == pytest.approx(
        lc.solve(lc.Problem(TABLE[:, columns], Y, 0.01)).coef, abs=1e-10
    )


@pytest.mark.parametrize("name", ["data.parquet", "rows.npy"])
def test_the_commands_give_the_same_answer(tmp_path, name, request, monkeypatch, capsys):
    WRITERS[name](tmp_path / name, TABLE)
    problem = [str(tmp_path / name), "--target", "x5", "--lam", "0.01", "--standardize"]
    assert main(["solve", *problem, "--csv", str(tmp_path / "held.csv")]) == 0
    request.getfixturevalue("stream_everything")
    monkeypatch.setattr(streams, "MOST_COLLECTED", 0)
    assert main(["solve", *problem, "--csv", str(tmp_path / "streamed.csv")]) == 0
    held, streamed = (pd.read_csv(tmp_path / f"{how}.csv").iloc[:, 1] for how in ("held", "streamed"))
    assert streamed.tolist() == pytest.approx(held.tolist(), rel=1e-9)
    certify = ["certify", *problem, "--coef", str(tmp_path / "held.csv")]
    assert main([*certify, "--convention", "glmnet", "--intercept", "best"]) == 0
    assert main([*certify, "--convention", "rss/n"]) == 1
    assert "counts as optimal with --tol" in capsys.readouterr().out
    assert main(["cv", *problem[:3]]) == 2
    assert "needs X in memory" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["data.parquet", "rows.npy", "columns.npy"])
def test_a_missing_cell_is_named(tmp_path, stream_everything, name):
    holed = TABLE.copy()
    holed[8123, 7] = np.nan
    WRITERS[name](tmp_path / name, holed)
    with pytest.raises(ValueError, match="row 8124, column 'x7'"):
        files.read(tmp_path / name, "x5").X.collect()


@pytest.mark.parametrize("name", ["data.parquet", "rows.npy"])
def test_a_file_that_changes_between_passes_proves_nothing(tmp_path, stream_everything, name):
    WRITERS[name](tmp_path / name, TABLE)
    data = files.read(tmp_path / name, "x5")
    with (tmp_path / name).open("r+b") as file:
        file.seek(4000)
        file.write(bytes(8))
    with pytest.raises(ValueError, match="changed while in use"):
        lc.solve(lc.Problem(data.X, data.y, 0.01))


def test_integers_and_nulls_in_a_large_row_group(tmp_path, stream_everything, monkeypatch):
    monkeypatch.setattr(parquet, "_BUFFER_BYTES", 32)
    frame = pl.DataFrame({"a": [2**53 + 3, 1, 2], "b": np.float32([0.1, 2, 3]), "c": [1, None, 3]})
    frame.write_parquet(tmp_path / "a.parquet")
    assert matrix(tmp_path / "a.parquet", ignore="c")[0] == [float(2**53 + 3), float(np.float32(0.1))]
    with pytest.raises(ValueError, match="row 2, column 'c': the value is missing"):
        matrix(tmp_path / "a.parquet", ignore="b")


def test_a_wide_file_is_not_streamed(tmp_path, stream_everything):
    np.save(tmp_path / "a.npy", TABLE[:10])
    assert isinstance(files.read(tmp_path / "a.npy").X, np.memmap)


@pytest.fixture(params=["held", "streamed"])
def folder(request, tmp_path):
    """Under a name that looks like a partition, and is none."""
    if request.param == "streamed":
        request.getfixturevalue("stream_everything")
    (tmp_path / "run=7").mkdir()
    return tmp_path / "run=7"


def matrix(folder, **options):
    data = files.read(folder, **options)
    return lc.Problem(data.X, np.zeros(data.X.shape[0]), 1).in_memory().X.tolist()


def test_every_file_of_a_folder_is_read_in_counting_order(folder):
    for k, suffix in enumerate([".parquet", ".parq", ""] * 4):
        frame = pl.DataFrame({"^a.*$": [k], "a.b": [Decimal(k) / 8], "c": [k / 1 if k % 3 else k]})
        frame[:, :: (-1) ** k].write_parquet(folder / f"part.{k}{suffix}")
    assert matrix(folder, decimal=",") == [[k, k / 8, k] for k in range(12)]


def test_a_partitions_value_is_a_column(folder):
    for year in (2023, 2024):
        (folder / f"year={year}").mkdir()
        pl.DataFrame({"a": [1.5, 2.5]}).write_parquet(folder / f"year={year}" / "part-0.parquet")
    assert matrix(folder) == [[1.5, 2023], [2.5, 2023], [1.5, 2024], [2.5, 2024]]
    assert files.read(folder, "year").y.tolist() == [2023, 2023, 2024, 2024]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda at: (at / "_delta_log").mkdir(), "Delta table"),
        (lambda at: (at / "_temporary").mkdir(), "still being written"),
        (lambda at: (at / "1.csv").write_text("a,b\n1,2\n"), r"1\.csv cannot be read as Parquet"),
        (lambda at: pl.DataFrame({"a": 1, "b": 2, "c": 3}).write_parquet(at / "1.pq"), "only one.* has 'c'"),
        (lambda at: pl.select(a=1, b=pl.date(2024, 1, 1)).write_parquet(at / "1.pq"), "'b' holds numbers in"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused(folder, spoil, message):
    pl.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}).write_parquet(folder / "0.pq")
    spoil(folder)
    with pytest.raises(ValueError, match=message):
        matrix(folder)
