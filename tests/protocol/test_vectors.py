import json
from dataclasses import fields
from decimal import Decimal

import jsonschema
import numpy as np
import pytest

from lassocert.cli import main
from lassocert.conformance import protocol, vectors
from lassocert.conformance.cases import select
from lassocert.conformance.exchange import Answer, Request
from lassocert.conformance.schemas import ALL
from lassocert.conformance.solver import Promise, Solver
from tests.protocol.helpers import ROOT

PUBLISHED = ROOT / "conformance"
STALE = "is out of date: run `lassocert vectors`"


def lines(name):
    return [json.loads(line) for line in (PUBLISHED / name).read_text().splitlines()]


def portable(truth):
    """Which of many solutions is found may vary by machine, and the rounding floor varies with it."""
    varying = () if truth.get("unique") else ("coef", "intercept", "bounds")
    return {key: value for key, value in truth.items() if key not in varying}


def test_the_published_copy_is_current():
    fresh = vectors.contents(select())
    truths = [portable(json.loads(line)) for line in fresh.pop("truths.jsonl").splitlines()]
    for name, text in fresh.items():
        is_current = (PUBLISHED / name).read_text() == text  # Named, so that pytest prints no long diff.
        assert is_current, f"{name} {STALE}"
    for published, truth in zip(lines("truths.jsonl"), truths, strict=True):
        assert portable(published) == truth, f"truths.jsonl {STALE}"


def test_the_published_files_meet_their_schemas():
    requests = lines("requests.jsonl")
    sample = [item for item in requests[::25] + requests[-80::4] if np.prod(item["shape"]) < 100]
    for name, documents in {
        "manifest": [json.loads((PUBLISHED / "manifest.json").read_text())],
        "request": [*sample, *(item for item in requests if item["id"].startswith("invalid/nan"))],
        "truth": lines("truths.jsonl")[::5],
        "greeting": [protocol.greeting(Solver("mine", ("positive",), promise=Promise("gap", tol=1e-4)))],
        "reply": [protocol.reply(Answer([np.nan, 1.0]), "1"), {"reply_to": "1", "status": "refused"}],
    }.items():
        jsonschema.Draft202012Validator.check_schema(ALL[name])
        validator = jsonschema.Draft202012Validator(ALL[name])
        for document in documents:
            validator.validate(json.loads(protocol.line(document)))
        assert not validator.is_valid({})


@pytest.mark.parametrize(
    ("name", "value", "differing"),
    [
        ("request", Request, {"shape"}),
        ("reply", Answer, {"reply_to"}),
        ("greeting", Solver, {"lassocert", "error", "function"}),
    ],
)
def test_the_schemas_name_every_field(name, value, differing):
    assert set(ALL[name]["properties"]) ^ {field.name for field in fields(value)} == differing


def test_the_bounds_are_those_worked_out_by_hand():
    """y = (3, 1, -1, -3) has variance 5, so P0 = 2.5."""
    (truth,) = (item for item in lines("truths.jsonl") if item["id"] == "closed-form/textbook-lam-0.5")
    assert (truth["coef"], truth["intercept"], Decimal(truth["objective"])) == ([1.5, 0.5], 0, 1.25)
    bounds = {name: float(value) for name, value in truth["bounds"]["tight"].items()}
    assert bounds == pytest.approx({"excess": 2.5e-8, "step": 1e-6 * 5**0.5, "coef": 1e-4 * 5**0.5}, rel=1e-5)


def test_the_exported_truths_pass_as_answers(tmp_path):
    chosen = ["--case", "closed-form", "--case", "invalid"]
    assert main(["vectors", f"{tmp_path}/new", *chosen]) == 0
    answers = [{"lassocert": 1, "options": ["fit_intercept", "l1_ratio", "positive"]}]
    for truth in map(json.loads, (tmp_path / "new/truths.jsonl").read_text().splitlines()):
        status = "refused" if truth["expect"] == "refusal" else "answered"
        answers.append({**truth, "reply_to": truth["id"], "status": status})
    (tmp_path / "answers").write_bytes(b"".join(map(protocol.line, answers)))
    assert main(["check", "--answers", f"{tmp_path}/answers", *chosen]) == 0


@pytest.mark.parametrize("name", ["manifest.json", "requests.jsonl"])
def test_only_an_earlier_export_is_overwritten(tmp_path, name):
    command = ["vectors", str(tmp_path), "--case", "invalid"]
    (tmp_path / name).write_text("{}")
    assert main(command) == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]
    (tmp_path / name).unlink()
    assert main(command) == main(command) == 0
