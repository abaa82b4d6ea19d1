"""The other ways in which libraries read lam and the options, and the words that name them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

# Each word, and how it completes "the problem with ...". A convention has at most one word from each group.
_GROUPS = (
    {
        "rss/n": "lam halved",
        "rss/2": "lam divided by n",
        "rss": "lam divided by 2n",
    },
    {"standardize": "the columns always standardised"},
    {"n-1": "standard deviations that divide by n - 1"},
    {"centred-sd": "columns scaled by their centred standard deviation even without an intercept"},
    {"penalized-intercept": "the intercept penalised like a coefficient"},
    {
        "scaled-y": "the L2 term divided by the standard deviation of y (its RMS without an intercept)",
        "scaled-centred-y": "the L2 term divided by the centred standard deviation of y",
    },
    {"rescaled-factors": "the penalty factors rescaled to average 1"},
)
WORDS = {word: meaning for group in _GROUPS for word, meaning in group.items()}
# No choice of lam and l1_ratio undoes these.
BEYOND_LAM = frozenset({"standardize", "centred-sd", "penalized-intercept"})

# How each library reads its options. Which options it sets by default is another matter.
LIBRARIES = {
    **dict.fromkeys(("sklearn", "celer", "skglm", "glum", "statsmodels", "adelie"), ()),
    "glmnet": ("centred-sd", "scaled-y", "rescaled-factors"),
    "mlpack": ("rss/2", "n-1", "centred-sd"),
    "spark": ("centred-sd", "scaled-centred-y"),
    "spark-lbfgs": ("n-1", "centred-sd", "scaled-centred-y"),
}
_CANONICAL = "rss/2n"

HELP = (
    f"how the solver reads lam and the options: a library ({', '.join(LIBRARIES)}) or words joined by commas"
    f" ({', '.join([_CANONICAL, *WORDS])})"
)


@dataclass(frozen=True)
class Convention:
    """A set of departures from the canonical problem. It is false when there are none."""

    words: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for group in _GROUPS:
            chosen = [word for word in group if word in self.words]
            if len(chosen) > 1:
                raise ValueError(f"a convention cannot be both {chosen[0]} and {chosen[1]}")

    @classmethod
    def parse(cls, text: "str | Convention | None") -> "Convention":
        """From words and library names, joined by commas."""
        if isinstance(text, Convention):
            return text
        if not isinstance(text, str | None):
            raise ValueError(f"a convention is text, such as 'rss/2,n-1' or 'glmnet', not {text!r}")
        given = (text or "").lower().replace(",", " ").split()
        for word in given:
            if word not in (_CANONICAL, *WORDS, *LIBRARIES):
                raise ValueError(f"there is no convention {word!r}. Say {HELP}")
        words = frozenset(word for name in given for word in LIBRARIES.get(name, (name,)))
        if _CANONICAL in words and (others := words & _GROUPS[0].keys()):
            raise ValueError(f"a convention cannot be both {_CANONICAL} and {min(others)}")
        return cls(words - {_CANONICAL})

    def __contains__(self, word: str) -> bool:
        return word in self.words

    def __iter__(self) -> Iterator[str]:
        return (word for word in WORDS if word in self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        return ",".join(self) or _CANONICAL

    @property
    def description(self) -> str:
        """What completes "the problem with ..."."""
        *others, last = [WORDS[word] for word in self] or ["the canonical convention"]
        return f"{', '.join(others)} and {last}" if others else last


def every_convention() -> list[Convention]:
    """The simplest first."""
    choices = itertools.product(*[(None, *group) for group in _GROUPS])
    return sorted((Convention(frozenset(filter(None, words))) for words in choices), key=len)
