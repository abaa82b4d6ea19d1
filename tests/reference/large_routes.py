"""Sends small problems, which brute force can check, down the routes that are meant for large ones."""

from contextlib import contextmanager

import pytest

from lassocert.certificate import exact
from lassocert.reference import linear, search, solver


@contextmanager
def large_routes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "SMALL_ENTRIES", 0)
        patch.setattr(solver, "_ALWAYS_EXACT", 0)
        patch.setattr(search, "_WHOLE_PROBLEM", 0)
        patch.setattr(linear, "_LEAST_FLINT_PRODUCT", 1)
        yield
