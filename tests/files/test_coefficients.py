import numpy as np
import polars as pl
import pytest
import scipy.io

from lassocert.files.coefficients import read_coefficients
from lassocert.files.matching import align

NAMES, COEF, INTERCEPT = ("rise time", "b", "850"), [1.5, 0.0, -0.25], 4.0


def matched(path, column=None, names=NAMES, **settings):
    found = align(read_coefficients(path, column), 3, names, **settings)
    return found.coef.tolist(), found.intercept


WITH_INTERCEPT = {
    "glmnet.csv": '"","s0"\n"(Intercept)",4\n"rise.time",1.5\n"b",0\n"X850",-0.25\n',
    "glmnet-csv2.csv": '"";"s0"\n"(Intercept)";4\n"rise.time";1,5\n"b";0\n"X850";-0,25\n',
    "glmnet-unnamed.csv": '"","s0"\n"(Intercept)",4\n"V1",1.5\n"V2",0\n"V3",-0.25\n',
    "glmnet-table.txt": '"s0"\n"(Intercept)" 4\n"rise time" 1.5\n"b" 0\n"850" -0.25\n',
    "glmnet-printed.txt": '4 x 1 sparse Matrix of class "dgCMatrix"\n               s0\n'
    "(Intercept)  4.00\nrise.time    1.50\nb            .   \nX850        -0.25\n",
    "glmnet-transposed.csv": '"","(Intercept)","rise time","b","850"\n"s0",4,1.5,0,-0.25\n',
    "broom.csv": '"","term","step","estimate"\n"1","(Intercept)",1,4\n"2","b",1,0\n"3","850",1,-0.25\n'
    '"4","rise time",1,1.5\n',
    "remarks.csv": '"",s0,remark\n(Intercept),4,ok\nrise time,1.5,ok\nb,0,ok\n850,-0.25,ok\n',
    "statsmodels.csv": ",0\nconst,4\n850,-0.25\nB,0\nRise Time,1.5\n",
    "statsmodels-unnamed.csv": "const,4\nx3,-0.25\nx1,1.5\nx2,0\n",
    "one-row.csv": "b,850,rise time,intercept\n0,-0.25,1.5,4\n",
    "sklearn.json": '{"coef_": [1.5, 0, -0.25], "intercept_": 4}',
    "named.json": '{"b": 0, "const": 4, "850": -0.25, "rise time": 1.5}',
    "spark-dense.txt": "Coefficients: [1.5,0.0,-0.25]\nIntercept: 4.0\n",
    "spark-sparse.txt": "Coefficients: (3,[0,2],[1.5,-0.25]) Intercept: 4.0\n",
}


@pytest.mark.parametrize("name", WITH_INTERCEPT)
def test_as_libraries_write_them(write, name):
    assert matched(write(WITH_INTERCEPT[name], name)) == (COEF, INTERCEPT)


@pytest.mark.parametrize(
    "content",
    [
        "1.5\n0\n-0.25\n",
        "1.5,0,-0.25\n",
        "1.5 0 -0.25",
        "coef\n1.5\n0\n-0.25\n",
        ",0\n0,1.5\n1,0\n2,-0.25\n",
        "[ 1.5   0.   -0.25]",
        "(3,[0,2],[1.5,-0.25])",
    ],
)
def test_by_position(write, content):
    assert matched(write(content)) == (COEF, None)


def test_the_place_of_an_unnamed_intercept_is_not_guessed(write):
    path = write("4\n1.5\n0\n-0.25\n")
    with pytest.raises(ValueError, match=r"4 coefficients for 3 features.*--intercept first"):
        matched(path)
    assert matched(path, intercept_at="first") == (COEF, 4)
    assert matched(path, intercept_at="last") == ([4, 1.5, 0], -0.25)


def test_a_feature_named_const_is_a_feature(write):
    assert matched(write("const,4\na,1\nb,2\n"), names=("a", "b", "const")) == ([1, 2, 4], None)


def test_absent_coefficients_are_zero_only_on_request(write):
    path = write("name,coef\n850,-0.25\nrise time,1.5\n")
    with pytest.raises(ValueError, match=r"no coefficient for 'b'.*--absent-are-zero"):
        matched(path)
    assert matched(path, absent_are_zero=True) == (COEF, None)


def test_one_fit_of_several(write, tmp_path):
    path = write('"","s0","s1"\n"(Intercept)",9,4\n"rise time",0,1.5\n"b",0,0\n"850",0,-0.25\n')
    with pytest.raises(ValueError, match=r"'s0', 's1'.*--coef-column"):
        matched(path)
    assert matched(path, "s1") == (COEF, INTERCEPT)
    fits = {"B": np.column_stack([np.zeros(3), COEF]), "FitInfo": {"Intercept": [9.0, 4.0], "Lambda": [2, 1]}}
    scipy.io.savemat(tmp_path / "lasso.mat", fits)
    assert matched(tmp_path / "lasso.mat", "x1") == (COEF, INTERCEPT)


def test_numpy_files(tmp_path):
    np.save(tmp_path / "coef.npy", COEF)
    np.savez(tmp_path / "fit.npz", coef=COEF, intercept=INTERCEPT)
    assert matched(tmp_path / "coef.npy") == (COEF, None)
    assert matched(tmp_path / "fit.npz") == (COEF, INTERCEPT)


@pytest.mark.parametrize(
    "vector",
    [
        {"type": 1, "size": None, "indices": None, "values": COEF},
        {"type": 0, "size": 3, "indices": [0, 2], "values": [1.5, -0.25]},
    ],
)
def test_a_saved_spark_model(tmp_path, vector):
    for folder in ("metadata", "data"):
        (tmp_path / folder).mkdir()
    model = pl.DataFrame([{"intercept": INTERCEPT, "coefficients": vector, "scale": 1.0}])
    model.write_parquet(tmp_path / "data" / "part-00000.snappy.parquet")
    assert matched(tmp_path) == (COEF, INTERCEPT)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,coef\nb,1\nc,2\n850,3\n", "match no feature: 'c'.*'rise time'"),
        ("a.csv", "name,coef\nb,1\nB,2\n850,3\n", "more than one coefficient for 'b'"),
        ("a.csv", "name,coef\nconst,1\n(Intercept),2\n", "more than one intercept"),
        ("a.csv", "name,coef\nb,1\n850,NA\nrise time,2\n", "row 3, column 'coef': 'NA'"),
        ("a.csv", "name,coef\nb,NA\n850,1\nrise time,2\n", "'NA'"),
        ("a.json", '{"coef": [1, NaN, 2]}', "coefficient 2: 'nan'"),
        ("a.json", '{"coef": [1, true, 2]}', "coefficient 2: 'True'"),
        ("a.json", '{"b": 1, "b": 2}', "same key twice"),
        ("a.json", '{"coef": [1, 2', "cannot be read as JSON"),
        ("a.json", '{"format": "lassocert-fit", "version": 99}', "upgrade"),
        ("a.txt", "(90000000000,[0],[1.5])", "the limit is"),
        ("a.txt", "(3,[7],[1.5])", "cannot be read"),
    ],
)
def test_a_fault_is_named(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        matched(write(content, name))
