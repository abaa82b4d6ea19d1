"""Finding a name among others, however it was typed or exported."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

LISTED = 8

_INTERCEPT = re.compile(r"(x\.)?[\W_]*(intercept|const|constant|_cons)[\W_]*", re.IGNORECASE)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _letters_and_digits(name: str) -> str:
    """R's read.csv turns "rise (h)" into "rise..h." and "850" into "X850"."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]+", "", _folded(name)))


_STRICT_TO_LOOSE: tuple[Callable[[str], str], ...] = (str, _folded, _letters_and_digits)


class NameIndex:
    """An exact match wins. Failing that, case and spacing are ignored, and then punctuation."""

    def __init__(self, names: Sequence[str], source: str) -> None:
        self._names, self._source = names, source
        self._exact = {name: position for position, name in enumerate(names)}
        self._positions: dict[Callable[[str], str], dict[str, list[int]]] = {}

    def find(self, name: str) -> int | None:
        if len(self._exact) == len(self._names) and name in self._exact:
            return self._exact[name]
        for key in _STRICT_TO_LOOSE:
            if key not in self._positions:
                self._positions[key] = defaultdict(list)
                for position, known in enumerate(self._names):
                    self._positions[key][key(known)].append(position)
            found = self._positions[key].get(key(name), []) if key(name) else []
            if len(found) > 1:
                raise ValueError(
                    f"{shown(name)} could be any of {listed([self._names[j] for j in found])} in"
                    f" {self._source}; give each a name of its own"
                )
            if found:
                return found[0]
        return None

    def require(self, name: str, what: str = "column") -> int:
        position = self.find(name)
        if position is None:
            close = difflib.get_close_matches(name, self._names[:10_000], 1)
            advice = f"did you mean {shown(close[0])}?" if close else f"it has {listed(self._names)}"
            raise ValueError(f"{self._source} has no {what} {shown(name)}; {advice}")
        return position


def shown(text: str) -> str:
    """Quoted, short, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return ", ".join(map(shown, names[:LISTED])) + more


def is_intercept(name: str) -> bool:
    """As glmnet, statsmodels, scikit-learn, Spark and Stata call it."""
    return _INTERCEPT.fullmatch(name) is not None
