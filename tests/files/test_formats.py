import datetime
import io
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.io
from scipy import sparse

from lassocert import Problem
from lassocert.files.arrays import dense
from lassocert.files.formats import open_table
from tests.files.reading import read

X = np.array([[0.1, 0.0], [1 / 3, -2.0], [0.0, 1e-300]])
Y = np.array([1.0, 0.7, 3.0])
XY = np.column_stack([X, Y])
FRAME = pd.DataFrame(XY, columns=["a", "b", "y"], index=[7, 3, 5])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def spark_folder(path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    FRAME[:2].to_parquet(path / "part-00000.snappy.parquet", index=False)
    FRAME[2:].to_parquet(path / "part-00001.snappy.parquet", index=False)


WRITERS = {
    "data.parquet": ("y", FRAME.to_parquet),
    "folder": ("y", spark_folder),
    "data.xlsx": ("y", FRAME.to_excel),
    "data.npy": ("x2", lambda path: np.save(path, XY)),
    "records.npy": ("y", lambda path: np.save(path, FRAME.to_records(index=False))),
    "data.npz": ("y", lambda path: np.savez_compressed(path, X=X, y=Y)),
    "sparse.npz": ("x2", lambda path: sparse.save_npz(path, sparse.csr_array(XY))),
    "data.mat": ("y", lambda path: scipy.io.savemat(path, {"A": X, "Y": Y, "note": "text"})),
    "sparse.mat": ("y", lambda path: scipy.io.savemat(path, {"A": sparse.csc_array(X), "y": Y})),
    "data.mtx": ("x2", lambda path: scipy.io.mmwrite(path, XY)),
    "sparse.mtx": ("x2", lambda path: scipy.io.mmwrite(path, sparse.coo_array(XY))),
    "one.svm": (None, lambda path: path.write_text(f"1 1:0.1\n0.7 1:{1 / 3} 2:-2\n3 2:1e-300\n")),
    "zero.svm": ("label", lambda path: path.write_text(f"1 0:0.1\n0.7 0:{1 / 3} 1:-2\n3 1:1e-300\n")),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_bits(tmp_path, name):
    target, save = WRITERS[name]
    save(tmp_path / name)
    data = read(tmp_path / name, target)
    assert (dense(data.X).tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())
    assert sparse.issparse(data.X) == (name.startswith("sparse") or name.endswith("svm"))


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "folder" and ".mat" not in name])
def test_a_damaged_file_is_named(tmp_path, name):
    target, save = WRITERS[name]
    path = tmp_path / name
    save(path)
    whole = path.read_bytes()
    for content in (whole[: len(whole) // 2] + b" ?", b"\x00\xff not this format" * 20):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=name):
            read(path, target)


def test_a_matlab_file_that_crashes_scipy_is_refused(tmp_path, capfd):
    scipy.io.savemat(tmp_path / "a.mat", {"X": X})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[content.index(X.tobytes("F")) - 8] = 0  # The type of the values.
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(ValueError, match=r"a\.mat"):
        open_table(tmp_path / "a.mat")
    assert capfd.readouterr().err == ""


def test_a_script_reads_a_matlab_file_and_runs_once(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": X})
    (tmp_path / "plain.py").write_text("from lassocert import files\nprint(files.read('a.mat').X.shape)\n")
    assert subprocess.check_output([sys.executable, "plain.py"], cwd=tmp_path, text=True) == "(3, 2)\n"


def test_a_npy_file_reaches_the_problem_still_mapped(tmp_path):
    np.save(tmp_path / "X.npy", X.astype(np.float32))
    data = read(tmp_path / "X.npy", None)
    assert isinstance(data.X, np.memmap)
    assert np.shares_memory(Problem(data.X, Y, 1.0).X, data.X)


def test_a_bad_cell_is_named(tmp_path):
    holed = FRAME.assign(b=[1, np.nan, 2])
    holed.to_parquet(tmp_path / "a.parquet")
    holed.to_excel(tmp_path / "a.xlsx")
    np.save(tmp_path / "a.npy", holed.to_numpy())
    sparse.save_npz(tmp_path / "a.npz", sparse.csc_array(holed.to_numpy()))
    workbook(tmp_path / "date.xlsx", s=[["b", "y"], [1, 2], [datetime.date(2024, 1, 1), 3]])
    for name, target, place in [
        ("a.parquet", "y", "row 2, column 'b'"),
        ("a.xlsx", "y", "row 3, column 'b'"),
        ("date.xlsx", "y", "row 3, column 'b'"),
        ("a.npy", "x2", "row 2, column 'x1'"),
        ("a.npz", "x2", "row 2, column 'x1'"),
    ]:
        with pytest.raises(ValueError, match=place):
            read(tmp_path / name, target)


def test_matrix_market_is_read_strictly(write):
    start = "%%MatrixMarket matrix array real general\n% made by us\n1 2\n1\n"
    assert read(write(start + "1.5 ", "a.mtx"), "x0").X.tolist() == [[1.5]]
    for number in ("1,5", "1.5D3", "nan"):
        with pytest.raises(ValueError, match=f"line 5: '{number}'"):
            read(write(start + number, "a.mtx"), "x0")


def test_parquet_types(tmp_path):
    digits = "0.1234567890123456789012345678"
    columns = {"d": [Decimal(digits)], "flag": [True], "f": pl.Series([0.1], dtype=pl.Float32), "y": [3]}
    pl.DataFrame(columns | {"list": [[1]], "day": [datetime.date(2024, 1, 1)]}).write_parquet(
        tmp_path / "a.pq"
    )
    assert read(tmp_path / "a.pq", ignore=["list,day"]).X.tolist() == [[float(digits), 1, np.float32(0.1)]]
    for kept, other in (("list", "day"), ("day", "list")):
        with pytest.raises(ValueError, match=f"'{kept}'.*--ignore"):
            read(tmp_path / "a.pq", ignore=[other])


def test_a_workbook_with_notes_a_title_and_numbers_as_text(tmp_path):
    rows = [[], [None, "Title"], [None, "a", "y"], [None, 1.234, 2], [], [None, "0,5", 3]]
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=rows)
    assert read(path).X.tolist() == [[1.234], [0.5]]


def test_the_choice_of_a_sheet_or_an_array_is_not_guessed(tmp_path):
    path = workbook(tmp_path / "a.xlsx", train=[["a", "y"], [1, 2]], test=[["a", "y"], [3, 4]])
    with pytest.raises(ValueError, match=r"'train', 'test'.*--sheet"):
        read(path)
    assert read(path, part="Test").X.tolist() == [[3]]
    np.savez(tmp_path / "a.npz", train=X, test=2 * X, y=Y, short=Y[:2])
    with pytest.raises(ValueError, match="--array"):
        read(tmp_path / "a.npz")
    assert read(tmp_path / "a.npz", part="test").X.tolist() == (2 * X).tolist()
    with pytest.raises(ValueError, match="2 values for the 3 rows"):
        read(tmp_path / "a.npz", "short", part="test")


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", XY.astype(object))
    np.savez(tmp_path / "a.npz", X=XY.astype(object))
    for name in ("a.npy", "a.npz"):
        with pytest.raises(ValueError, match="cannot be read"):
            open_table(tmp_path / name)


def test_declared_sizes_are_refused_before_they_are_allocated(tmp_path, write):
    banner = "%%MatrixMarket matrix coordinate real general\n"
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 2}
    )
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    for path, message in [
        (write(banner + "2 900000000 1\n1 1 1\n", "wide.mtx"), "900,000,000 columns; the limit"),
        (write(banner + "900000000 2 1\n1 1 1\n", "tall.mtx"), "rows; the limit"),
        (write(banner + "9 9 90000000000\n1 1 1\n", "full.mtx"), "far too short"),
        (write("1 2000000000:1\n", "a.svm"), "columns; the limit"),
        (write(header.getvalue(), "a.npy"), "cannot be read"),
        (tmp_path / "a.npz", "values; the limit"),
        (tmp_path / "a.xlsx", "XFD1048576"),
    ]:
        with pytest.raises(ValueError, match=message):
            open_table(path)
