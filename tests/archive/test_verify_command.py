import shutil
from pathlib import Path

import pytest

from lassocert.certificate import checker
from lassocert.cli import main

ROWS = "a,b,w,y\n1,2,1,3.5\n2,0.1,2,4\n4,1,1,9\n3,3,1,6\n"
DATA = ["data.csv", "--target", "y", "--weights", "w"]


@pytest.fixture(autouse=True)
def solved(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(ROWS)
    assert main(["solve", *DATA, "--lam", "1/10", "--standardize", "--save", "fit.json"]) == 0
    capsys.readouterr()


def test_it_verifies_against_the_data_file_and_no_other(capsys):
    assert main(["verify", "fit.json", *DATA]) == 0
    assert "the answer is optimal" in capsys.readouterr().out
    Path("data.csv").write_text(ROWS.replace("0.1", "0.10000000000000002"))
    assert main(["verify", "fit.json", *DATA]) == 1
    assert "rejected: the hash differs" in capsys.readouterr().out


def test_data_is_needed_unless_it_is_included(capsys):
    assert main(["verify", "fit.json"]) == 2
    assert "only a hash" in capsys.readouterr().err
    assert main(["verify", shutil.copy(Path(__file__).with_name("version_1.json"), "old.json")]) == 0


def test_saved_data_serves_the_checker_and_replaces_nothing_else():
    for precious in ("data.csv", "fit.json"):
        before = Path(precious).read_bytes()
        assert main(["verify", "fit.json", *DATA, "--save-data", precious]) == 2
        assert Path(precious).read_bytes() == before
    assert main(["verify", "fit.json", *DATA, "--save-data", "data.json"]) == 0
    assert checker.main(["fit.json", "data.json"]) == 0
