"""The problem that every other layer works on."""

from lassocert.problem.model import Problem

__all__ = ["Problem"]
