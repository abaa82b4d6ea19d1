"""The drivers in solvers/, and the pages that teach them."""

import re
import shlex
import subprocess

import numpy as np
import pytest

import lassocert as lc
from lassocert.cli import main
from lassocert.conformance.driver import Driver
from tests.protocol.helpers import AWKWARD, NON_FINITE, ROOT, request

pytestmark = pytest.mark.external

SOLVERS = ROOT / "solvers"
ECHOES = {
    "echo.c": f'#include "{SOLVERS}/c/lassocert.h"\n'
    "void fit(const lasso_problem *q, lasso_answer *a) { memcpy(a->coef, q->y, q->p * sizeof(double)); }\n"
    'int main(void) { return lassocert_serve("\\"name\\":\\"echo\\"", fit); }',
    "echo.mjs": f'import {{ serve }} from "{SOLVERS}/javascript/lassocert.mjs";\n'
    "await serve({}, (X, y) => ({ coef: Float64Array.from(y) }));",
    "echo.R": 'source(Sys.getenv("LASSOCERT_SERVE_R"))\nserve(function(X, y, lam) y)',
}


def command_for(source, folder):
    if source.suffix != ".c":
        return [{".R": "Rscript", ".mjs": "node"}[source.suffix], str(source)]
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", source, "-o", folder / "driver", "-lm"], check=True)
    return [str(folder / "driver")]


@pytest.mark.parametrize("source", ["c/example.c", "javascript/example.mjs", "r/example.R"])
def test_each_example_passes_the_whole_suite(tmp_path, source):
    report = lc.check(lc.from_command(command_for(SOLVERS / source, tmp_path)))
    assert report.passed, report
    assert report.counts["right"] > 600


@pytest.mark.parametrize("name", ECHOES)
def test_floats_cross_each_language_unchanged(tmp_path, name):
    (tmp_path / name).write_text(ECHOES[name])
    any_bits = np.random.default_rng(0).integers(0, 2**64, 200, np.uint64).view(float)
    with Driver(command_for(tmp_path / name, tmp_path)) as driver:
        for y in ([*AWKWARD, *any_bits], [*AWKWARD, *NON_FINITE], [0.1]):
            np.testing.assert_array_equal(driver.ask(request(y=y, columns=len(y))).coef, y)


def test_a_driver_turns_the_vectors_into_a_file_of_answers(tmp_path):
    with open(ROOT / "conformance/requests.jsonl") as requests, open(tmp_path / "answers", "w") as answers:
        subprocess.run(
            command_for(SOLVERS / "c/example.c", tmp_path), stdin=requests, stdout=answers, check=True
        )
    assert main(["check", "--answers", str(tmp_path / "answers")]) == 0


def test_the_walk_through_works_as_written(tmp_path, monkeypatch):
    page = (ROOT / "docs/protocol.md").read_text()
    driver, command = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("r", "sh"))
    assert len((driver + command).splitlines()) <= 10
    monkeypatch.chdir(tmp_path)
    (tmp_path / "driver.R").write_text(driver)
    assert main([*shlex.split(command)[1:], "--case", "correlated"]) == 0
