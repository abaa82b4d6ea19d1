"""JSON Schemas of the protocol's messages and of the test vectors."""

from collections.abc import Iterable
from typing import Any, get_args

from lassocert.conformance import protocol
from lassocert.conformance.exchange import DEFAULT_OPTIONS, TIERS, Status
from lassocert.conformance.result import LEVELS
from lassocert.conformance.solver import PROMISE_RULES

VECTORS_FORMAT, VECTORS_VERSION = "lassocert-vectors", 1

Schema = dict[str, Any]

_TEXT, _FLAG, _COUNT = {"type": "string"}, {"type": "boolean"}, {"type": "integer", "minimum": 0}
_TOLERANCE = {"type": "number", "minimum": 0}
_FLOAT = {"$ref": "#/$defs/float"}
_DECIMAL = {"type": "string", "pattern": r"^[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?$"}
_SENT_FLOAT = {"anyOf": [{"type": "number"}, {"enum": ["nan", "inf", "-inf"]}]}
_READ_FLOAT = {
    "type": ["number", "string"],
    "description": "As text: decimal, C's hexadecimal, nan, inf or -inf.",
}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _object(required: dict[str, Schema], **optional: Schema) -> Schema:
    """Unknown keys are allowed, and null means the same as a key left out."""
    properties = {**required, **{name: _or_null(schema) for name, schema in optional.items()}}
    return {"type": "object", "required": list(required), "properties": properties}


def _keyed(keys: Iterable[str], value: Schema) -> Schema:
    return {"type": "object", "propertyNames": {"enum": list(keys)}, "additionalProperties": value}


def _document(title: str, schema: Schema, number: Schema | None = None) -> Schema:
    definitions = {"$defs": {"float": number}} if number else {}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        **schema,
        **definitions,
    }


_RULE = {"enum": list(PROMISE_RULES)}
_GREETING = _object(
    {protocol.GREETING: {"const": protocol.VERSION}},
    name=_TEXT,
    options=_list({"enum": list(DEFAULT_OPTIONS)}),
    fixed=_keyed(DEFAULT_OPTIONS, {"type": ["boolean", "number", "null"]}),
    tolerances={**_keyed(TIERS, _or_null(_TOLERANCE)), "minProperties": 1},
    sparse=_FLAG,
    float32=_FLAG,
    convention=_TEXT,
    promise={"anyOf": [_RULE, _object({"rule": _RULE}, factor=_TOLERANCE, tol=_TOLERANCE)]},
    versions={"type": "object", "additionalProperties": _TEXT},
    error=_TEXT,
)
_REQUEST = _object(
    {
        "id": _TEXT,
        "shape": {**_list(_COUNT), "minItems": 2, "maxItems": 2},
        "X": _list(_list(_FLOAT)),
        "y": _list(_FLOAT),
        "lam": _FLOAT,
        "options": _object(
            {"fit_intercept": _FLAG, "standardize": _FLAG, "positive": _FLAG, "l1_ratio": _FLOAT},
            sample_weight=_list(_FLOAT),
            penalty_factor=_list(_FLOAT),
        ),
        "tier": {"enum": list(TIERS)},
        "dtype": {"enum": ["float64", "float32"]},
    },
    tol=_TOLERANCE,
    sparse={"enum": ["csc", "csr"]},
    predict_at=_list(_list(_FLOAT)),
)
_REPLY = {
    **_object(
        {protocol.REPLY: _TEXT},
        coef=_list(_FLOAT),
        intercept=_FLOAT,
        status={"enum": list(get_args(Status))},
        message=_TEXT,
        warnings=_list(_TEXT),
        converged=_FLAG,
        gap=_FLOAT,
        lam=_FLOAT,
        predictions=_list(_FLOAT),
        changed_inputs=_list(_TEXT),
        extra_precision=_FLAG,
        seconds=_FLOAT,
    ),
    "if": {"properties": {"status": {"enum": ["answered", None]}}},
    "then": {"required": ["coef"], "properties": {"coef": {"type": "array"}}},
}
_TRUTH = {
    **_object(
        {
            "id": _TEXT,
            "level": {"enum": list(LEVELS)},
            "since": _COUNT,
            "hunts": _TEXT,
            "expect": {"enum": ["answer", "refusal", "answer or refusal"]},
        },
        reason=_TEXT,
        coef=_list({"type": "number"}),
        intercept={"type": "number"},
        unique=_FLAG,
        objective=_DECIMAL,
        conclusive=_FLAG,
        bounds=_keyed(TIERS, _object({"excess": _DECIMAL, "step": _DECIMAL}, coef=_DECIMAL)),
    ),
    "if": {"properties": {"expect": {"const": "refusal"}}},
    "then": {"required": ["reason"]},
    "else": {"required": ["coef", "intercept", "unique", "objective", "conclusive", "bounds"]},
}
_MANIFEST = _object(
    {
        "format": {"const": VECTORS_FORMAT},
        "version": {"const": VECTORS_VERSION},
        **dict.fromkeys(("protocol_version", "suite_version", "cases"), _COUNT),
    }
)

ALL = {
    "greeting": _document("The first message of a driver, or of a file of answers", _GREETING),
    "request": _document("One problem, as sent to a driver and as in requests.jsonl", _REQUEST, _SENT_FLOAT),
    "reply": _document("A driver's answer to one request", _REPLY, _READ_FLOAT),
    "truth": _document("One line of truths.jsonl", _TRUTH),
    "manifest": _document("manifest.json", _MANIFEST),
}
