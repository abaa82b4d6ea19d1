import csv
import io
import re
from decimal import Decimal, localcontext

import numpy as np
import pytest

from tests.files.reading import read

CLEAN = "a,b,y\n0.5,-2,3\n4,1250.75,6\n7,8,9.25\n"
X, Y = [[0.5, -2], [4, 1250.75], [7, 8]], [3, 6, 9.25]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": "  a   b y\n0.5  -2 3\n  4 1250.75 6 \n7 8\t9.25\n",
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": 'a,b,y\n"0,5",-2,3\n4,"1250,75",6\n7,8,"9,25"\n',
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u00a0250"),
    "thousands commas": CLEAN.replace("1250.75", '"1,250.75"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n") + ",,\n  \n",
    "title": "Loaves of 2024, by oven\n\n" + CLEAN,
    "padded title": "Loaves,,\n,,\n" + CLEAN,
    "comments": '# a "quote, left, open"\n# rows,3\n' + CLEAN,
    "group names": "Inputs,,Output\n" + CLEAN,
    "declared separator": "sep=;\n" + EUROPEAN,
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": re.sub(r"([^,\n]+)", r' "\1"', CLEAN),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "separator at the end": CLEAN.replace("\n", ",\n"),
    "R write.csv": '"","a","b","y"\n"1",0.5,-2,3\n"2",4,1250.75,6\n"5",7,8,9.25\n',
    "R write.csv2": '"";"a";"b";"y"\n"Fiat 1.5";0,5;-2;3\n"b";4;1250,75;6\n"c";7;8;9,25\n',
    "R write.table": '"a" "b" "y"\n"1" 0.5 -2 3\n"2" 4 1250.75 6\n"3" 7 8 9.25\n',
    "spaces in row names": "\ta\tb\ty\nloaf 1 2\t0.5\t-2\t3\nloaf 2 2\t4\t1250.75\t6\nloaf 3 2\t7\t8\t9.25\n",
    "semicolons in row names": ",a,b,y\nk;1;k,0.5,-2,3\nk;2;k,4,1250.75,6\nk;3;k,7,8,9.25\n",
    "NumPy savetxt": "# " + CLEAN.replace(",", " "),
}


@pytest.mark.parametrize("form", SAME)
def test_files_as_people_save_them(write, form):
    data = read(write(SAME[form]))
    assert (data.X.tolist(), data.y.tolist(), data.feature_names) == (X, Y, ("a", "b"))


REFUSED = {
    CLEAN.replace("1250.75", ""): "row 3, column 'b': the value is missing",
    CLEAN.replace("1250.75", "NA"): "row 3, column 'b': 'NA' is not a finite number",
    CLEAN.replace("9.25", "1e999"): "row 4, column 'y': 'inf' is not a finite number",
    "Title\n\n" + CLEAN.replace("\n7", "\n\nnan"): "row 7, column 'a': 'nan'",
    CLEAN.replace("0.5", "about 1"): "row 2, column 'a': 'about 1'",
    CLEAN.replace(",6", ",6,1"): "row 3: found 4 fields and expected 3",
    CLEAN.replace(",6", ""): "row 3, column 'y': the value is missing",
    CLEAN + '1,"2,3\n4,5,6\n': "row 5",
    "id,a,y\nk,1,2\nm,3,4\n": "column 'id'.*--ignore",
    "id,a,town,y\nk,1,u,2\nm,3,v,4\n": "no numbers in 'id', 'town'",
    "a,b,y\nkg,,m\n1,2,3\n": "row 2.*--rows",
    ",y\nk,n/a\nm,2\nn,3\n": "row 1 or row 2 could be the header",
    "a,b,y\ng,kg,m\n1,2,3\n": "row 1 or row 2 could be the header.*--header-row.*--rows 3:",
    "a;y\n1,250;2\n3;4\n": "row 2, column 'a': '1,250' could have decimals or thousands.*--decimal",
    "a;y\n1.250;2\n3;4\n": "'1.250' could have decimals or thousands",
    "a;y\n0,5;2\n" + "1;2\n" * 300 + "1.250;4\n": "row 303.*'1.250' could have decimals or thousands",
    "a;y\n0,5;2,5\n1.5;4\n": "row 3, column 'a': '1.5'.*decimal mark",
    ",a,y\nk,1,2\nm,3,4\nTotal,4,6\n": "row 4: 'Total'.*--rows :3",
    "a,y,\n" + "1,2,\n" * 300 + "1,2,3\n": "row 302: field 3 has a value",
    "0,1,2\n5,6,7\n": "pandas' column names.*--header-row",
    "a,a,y\n1,2,3\n": "several columns named 'a'",
    "a,y,y\n1,2,3\n": "'y' could be any of",
    "a,b,yy\n1,2,3\n": "no column 'y'; did you mean 'yy'",
    "a,b,y\n": "no rows of numbers",
    "y\n1\n2\n": "no column left",
    "": "is empty",
    "\n\n": "no rows",
    "é,y\n1,2\n".encode("cp1252"): "not utf-8 text.*--encoding",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_a_fault_is_named(write, content):
    with pytest.raises(ValueError, match=REFUSED[content]):
        read(write(content))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;y\n1,250;2\n", {"decimal": ","}, [[1.25]]),
        ("a;y\n1,250;2\n", {"decimal": "."}, [[1250]]),
        ("a;y\n1.250;2\n", {"decimal": ","}, [[1250]]),
        ("a,y\ng,m\n1,2\n", {"header_row": 1, "first_row": 3}, [[1]]),
        (",a,y\nk,1,2\nTotal,1,2\nSource: us\n", {"last_row": 2}, [[1]]),
        ("0,1,2\n5,6,7\n", {"header_row": 1, "target": "2"}, [[5, 6]]),
        ("0,1,2\n5,6,7\n", {"header_row": 0, "target": "x0"}, [[1, 2], [6, 7]]),
        ("é,y\n1,2\n".encode("utf-16"), {"encoding": "utf-16"}, [[1]]),
        ("a:y\n1:2\n", {"separator": ":"}, [[1]]),
    ],
)
def test_the_flag_settles_it(write, content, options, expected):
    assert read(write(content), **options).X.tolist() == expected


def test_no_row_is_lost_without_a_header(write):
    data = read(write("\ufeff1,2,3\n4,5,6\n"), target="x2")
    assert (data.X.tolist(), data.feature_names, data.named) == ([[1, 2], [4, 5]], ("x0", "x1"), False)
    for first in ("1,,", "1", "1,NA,3"):
        with pytest.raises(ValueError, match=r"row 1\b"):
            read(write(f"{first}\n4,5,6\n7,8,9\n"), target="x2")


def test_names_that_are_numbers(write):
    assert read(write("850,852,y\n1,2,3\n4,5,6\n")).feature_names == ("850", "852")
    assert read(write("850,852,y\n1,2,3\n")).feature_names == ("850", "852")
    assert read(write(",0,1\n0,2.5,3\n1,5,6\n"), target="1").X.tolist() == [[2.5], [5]]


def test_an_unnamed_column_of_measurements_is_kept(write):
    assert read(write(",a,y\n0.5,1,2\n1.5,3,4\n")).X.tolist() == [[0.5, 1], [1.5, 3]]


def test_indicators_are_zero_and_one(write):
    assert read(write("a,b,y\nTRUE,False,0.5\nFALSE, True,2\n")).X.tolist() == [[1, 0], [0, 1]]
    for cell in ("", "maybe"):
        with pytest.raises(ValueError, match="column 'a'"):
            read(write(f"a,y\nTRUE,1\n{cell},2\n"))


def test_row_names_are_a_feature_only_when_named(write):
    path = write(",a,y\n1,5,2\n2,7,4\n")
    assert read(path, features="x0,a").X.tolist() == [[1, 5], [2, 7]]
    assert read(path, features="*").feature_names == ("a",)


def test_what_is_passed_over_is_said(write):
    notes = " ".join(read(write('Title\n"",a,y\n1,2,3\n\n2,4,5\n')).notes)
    assert all(words in notes for words in ("title", "row names", "1 blank row"))


def test_a_short_row_is_seen_when_the_last_column_is_ignored(write):
    with pytest.raises(ValueError, match="row 3: found 3 fields"):
        read(write("a,y,b,remark\n1,2,3,4\n5,7,8\n1,2,3,4\n"), ignore=["remark"])


def test_columns_by_name(write):
    path = write('Rise Time, W ,"g1, raw",g2,note,Y\n1,2,3,4,"x\ny",6\n')
    data = read(path, weights="w", features=["g*", "rise_time"])
    assert data.feature_names == ("g1, raw", "g2", "Rise Time")
    assert (data.X.tolist(), data.y.tolist(), data.weights.tolist()) == ([[3, 4, 1]], [6], [2])
    assert read(path, ignore=["g1, raw", "note,w"]).feature_names == ("Rise Time", "g2")
    with pytest.raises(ValueError, match="is the target"):
        read(path, features=["y"])


NOTES = ["x\ny", "1;b\nc;d | e", 'a "b",\n\nc', "line\n" * 70, "12 High St,\nYork, UK", "", '5" tin']


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_quoted_text_never_changes_the_numbers(write, separator, ending, place):
    for notes in (*([note] for note in NOTES[:5]), NOTES * 40):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_NONNUMERIC)
        for note, row in [("note", ["rise\n(h)", "y"]), *((note, [k, 2]) for k, note in enumerate(notes))]:
            writer.writerow([*row[:place], note, *row[place:]])
        data = read(write(text.getvalue()), ignore=["note"])
        assert (data.X.ravel().tolist(), data.feature_names) == (list(range(len(notes))), ("rise\n(h)",))


@pytest.mark.parametrize("above", [0, 300])
@pytest.mark.parametrize(("first", "second"), [('"a', "b"), ('"a', '"b"'), ('"', '"'), (r'"5\""', r'"6\""')])
def test_an_open_quote_swallows_no_row(write, above, first, second):
    content = "a,y,note\n" + "1,2,c\n" * above + f"1,2,{first}\n3,4,{second}\n5,6,c\n"
    with pytest.raises(ValueError, match=f"row {above + 2}: the quoted cell"):
        read(write(content), ignore=["note"])


@pytest.mark.parametrize("form", ["{},0", "{} ,0", "{};0"], ids=["typed", "as text", "decimal comma"])
def test_decimals_are_correctly_rounded(write, form):
    """At, and just either side of, the midpoints between floats, where a sloppy parser fails."""
    floats = np.random.default_rng(0).integers(1, 0x7FE << 52, 300).view(float).tolist()
    texts = ["2.2250738585072011e-308", "9007199254740993", "2.4703282292062328e-324"]
    with localcontext(prec=800):
        for value in floats:
            middle = (Decimal(value) + Decimal(np.nextafter(value, np.inf))) / 2
            texts += [
                repr(value),
                *(f"{near:e}" for near in (middle, middle.next_plus(), middle.next_minus())),
            ]
    content = "\n".join([form.format("a")[:-1] + "y", *map(form.format, texts)])
    data = read(write(content.replace(".", ",") if ";" in form else content))
    assert data.X.ravel().tolist() == list(map(float, texts))
