import subprocess
import sys

import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.conformance import adapters
from lassocert.support.extras import MissingExtra


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """An installed package that registers two names, one of them taken."""
    info = tmp_path / "mylasso-2.5.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mylasso\nVersion: 2.5\n")
    (info / "entry_points.txt").write_text("[lassocert.solvers]\nmine = mylasso:fit\nsklearn = mylasso:fit\n")
    (tmp_path / "mylasso.py").write_text("from tests.conventions.by_hand import solver\nfit = solver()\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("mylasso", None)


def test_another_package_adds_a_solver(plugin):
    report = lc.check("mine", cases="closed-form/textbook*")
    assert (report.solver.name, report.passed) == ("mine", True)


def test_another_package_cannot_take_a_known_name(plugin):
    assert "scikit-learn" in adapters.load("sklearn").versions


def test_an_unknown_name_lists_the_known(plugin):
    with pytest.raises(ValueError, match=r"no solver is named 'glmnett'.*glmnet.*mine"):
        adapters.load("glmnett")


def test_a_missing_library_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "glum", None)
    monkeypatch.delitem(sys.modules, "lassocert.conformance.adapters.glum", raising=False)
    with pytest.raises(MissingExtra, match=r'glum is not installed.*pip install .*"glum"'):
        adapters.load("glum")


def test_the_listing_without_r(plugin, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["solvers"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"glmnet no glmnet, in R", "mine mylasso 2.5 mylasso:fit"} <= set(lines)
    assert any(line.startswith("sklearn scikit-learn 1.") for line in lines)
    assert any(line.startswith("glmnet: install R") for line in lines)
    with pytest.raises(MissingExtra, match="Rscript is not on the PATH"):
        adapters.load("glmnet")


@pytest.mark.external
def test_the_listing_finds_glmnet_and_imports_no_solver():
    script = "from lassocert.cli import main; import sys; main(['solvers']); print('sklearn' in sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "glmnet glmnet 4." in " ".join(printed.split())
    assert printed.endswith("False\n")
