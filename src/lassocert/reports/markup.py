"""HTML and XML built as trees, so that text from a solver or a user can never become markup."""

from collections.abc import Iterable
from typing import TypeAlias
from xml.etree.ElementTree import Element

from lassocert.support.text import printable

Child: TypeAlias = "Element | str | Iterable[Child] | None"


def element(tag: str, /, *children: Child, **attributes: object) -> Element:
    """`class_` is written `class`, and `data_id` is written `data-id`. Attributes of None are dropped."""
    named = {
        name.rstrip("_").replace("_", "-"): printable(str(value))
        for name, value in attributes.items()
        if value is not None
    }
    parent = Element(tag, named)
    _append(parent, children)
    return parent


def _append(parent: Element, child: Child) -> None:
    if isinstance(child, Element):
        parent.append(child)
    elif isinstance(child, str) and len(parent):
        parent[-1].tail = (parent[-1].tail or "") + printable(child)
    elif isinstance(child, str):
        parent.text = (parent.text or "") + printable(child)
    elif child is not None:
        for item in child:
            _append(parent, item)
