import shlex
import sys
import tomllib
from pathlib import Path

from lassocert.support.extras import EXTRAS


def test_the_extras_are_those_of_the_package():
    settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    assert settings["project"]["optional-dependencies"] == EXTRAS


def test_a_missing_extra_names_its_packages_and_this_python(run, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    outcome = run("solve", write("?", "a.xlsx"), "--target", "y", "--lam", 1)
    words = shlex.split(outcome.err.partition("To get it: ")[2])
    assert outcome.status == 2 and sys.executable in words and words[-2:] == EXTRAS["files"]
