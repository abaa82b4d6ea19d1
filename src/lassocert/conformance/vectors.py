"""The suite as files, for users without Python. conformance/README.md describes them."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lassocert.conformance import protocol, schemas
from lassocert.conformance.cases import SUITE_VERSION
from lassocert.conformance.cases.case import Case
from lassocert.conformance.coefficients import allowed_error, has_margin
from lassocert.conformance.exchange import TIERS
from lassocert.conformance.measures import shown
from lassocert.conformance.record import read_versioned
from lassocert.conformance.rules import allowed_excess, allowed_step
from lassocert.conformance.truth import NoAnswer, Truth, truth_of
from lassocert.support import atomic
from lassocert.support.progress import with_progress

MANIFEST = "manifest.json"

_OBJECTIVE_DIGITS, _BOUND_DIGITS = 20, 6


def export(folder: str | os.PathLike[str], cases: Sequence[Case], suite_version: int = SUITE_VERSION) -> None:
    """Only the files of an earlier export are ever overwritten."""
    root = Path(folder)
    if (root / MANIFEST).exists():
        read_versioned(root / MANIFEST, schemas.VECTORS_FORMAT, schemas.VECTORS_VERSION)
    files = contents(cases, suite_version)
    if not (root / MANIFEST).exists() and (taken := [name for name in files if (root / name).exists()]):
        raise ValueError(f"{root / taken[0]} is not from an earlier export; name another folder")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        atomic.write_text(root / name, text)


def contents(cases: Sequence[Case], suite_version: int = SUITE_VERSION) -> dict[str, str]:
    """The text of each file, by its path in the folder."""
    manifest = {
        "format": schemas.VECTORS_FORMAT,
        "version": schemas.VECTORS_VERSION,
        "protocol_version": protocol.VERSION,
        "suite_version": suite_version,
        "cases": len(cases),
    }
    documents = {MANIFEST: manifest, **{f"schemas/{name}.json": body for name, body in schemas.ALL.items()}}
    return {
        **{name: json.dumps(document, indent=1) + "\n" for name, document in documents.items()},
        "requests.jsonl": _lines(protocol.question(case.request, case.id) for case in cases),
        "truths.jsonl": _lines(map(_truth_entry, with_progress(cases, len(cases), "solving"))),
    }


def _lines(messages: Iterable[dict[str, Any]]) -> str:
    return b"".join(map(protocol.line, messages)).decode()


def _truth_entry(case: Case) -> dict[str, Any]:
    entry = {"id": case.id, "level": case.level, "since": case.since, "hunts": case.hunts}
    truth = truth_of(case.request)
    if isinstance(truth, NoAnswer):
        return {**entry, "expect": "refusal", "reason": truth.reason}
    margin = has_margin(truth)
    return {
        **entry,
        "expect": "answer or refusal" if truth.underflows else "answer",
        "coef": truth.coef,
        "intercept": truth.intercept,
        "unique": truth.unique,
        "objective": shown(truth.optimum, _OBJECTIVE_DIGITS),
        "conclusive": not truth.powerless,
        "bounds": {tier: _bounds(truth, tier, margin and bool(truth.unique)) for tier in TIERS},
    }


def _bounds(truth: Truth, tier: str, on_coefficients: bool) -> dict[str, str]:
    bounds = {"excess": allowed_excess(truth, tier), "step": allowed_step(truth, tier)}
    if on_coefficients:
        bounds["coef"] = allowed_error(truth, tier)
    return {name: shown(value, _BOUND_DIGITS) for name, value in bounds.items()}
