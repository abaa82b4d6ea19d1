"""The judgement of one answer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from lassocert.conformance.exchange import Answer, Request, as_array, as_float, encoded

Verdict = Literal[
    "right", "loose", "inconclusive", "skipped", "warned", "refused", "wrong", "timeout", "crashed"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LEVELS = ("core", "robust", "extreme")


@dataclass(frozen=True)
class Finding:
    """One rule that an answer missed. `message` is a whole sentence that says by how much."""

    rule: str
    message: str


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is needed to show a miss and to repeat it."""

    request: Request
    answer: Answer
    coef: np.ndarray | None = None
    """A true solution, rounded to float64. None when the solver ought to refuse."""
    intercept: float | None = None
    unique: bool | None = None

    def to_json(self) -> dict[str, Any]:
        return {**encoded(vars(self)), "request": self.request.to_json(), "answer": self.answer.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Evidence":
        request, answer = Request.from_json(data["request"]), Answer.from_json(data["answer"])
        if any(isinstance(value, list | dict) for value in request.options.values()):
            raise ValueError("an option that is true or false holds something else")
        if data["coef"] is None:
            return cls(request, answer)
        return cls(request, answer, as_array(data["coef"]), as_float(data["intercept"]), data["unique"])


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One case at one tier."""

    case: str
    tier: str
    level: str
    hunts: str
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    """What was missed, the gravest first; or why the case was skipped."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Measures without units, present when there was a finite answer: see docs/judging.md."""
    seconds: float = 0.0
    extra_precision: bool = False
    evidence: Evidence | None = None
    """Kept when a rule was missed."""

    @property
    def id(self) -> str:
        return result_id(self.case, self.tier)

    @property
    def family(self) -> str:
        return self.case.partition("/")[0]

    @property
    def failed(self) -> bool:
        if self.verdict in ("warned", "refused"):
            return self.level == "core"
        return self.verdict in ("wrong", "timeout", "crashed")

    @property
    def judged(self) -> bool:
        return self.verdict not in ("inconclusive", "skipped")

    @property
    def reason(self) -> str:
        return self.findings[0].message if self.findings else ""

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}{'. ' * bool(self.findings)}{self.reason}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **encoded(vars(self)),
            "findings": [asdict(finding) for finding in self.findings],
            "evidence": self.evidence and self.evidence.to_json(),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Result":
        if data["verdict"] not in VERDICTS or data["level"] not in LEVELS:
            raise ValueError(f"unknown verdict {data['verdict']!r} or level {data['level']!r}")
        return cls(
            case=str(data["case"]),
            tier=str(data["tier"]),
            level=data["level"],
            hunts=str(data["hunts"]),
            verdict=data["verdict"],
            findings=tuple(Finding(str(item["rule"]), str(item["message"])) for item in data["findings"]),
            figures={name: as_float(value) for name, value in data["figures"].items()},
            seconds=as_float(data["seconds"]),
            extra_precision=bool(data["extra_precision"]),
            evidence=data["evidence"] and Evidence.from_json(data["evidence"]),
        )


def tally(verdicts: Iterable[Verdict]) -> dict[Verdict, int]:
    """In the order of `VERDICTS`."""
    return dict(Counter(sorted(verdicts, key=VERDICTS.index)))


def tally_text(counts: Mapping[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def result_id(case: str, tier: str) -> str:
    return case if tier == "default" else f"{case}:{tier}"
