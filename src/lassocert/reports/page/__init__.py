"""One HTML file that needs nothing else, for one run or for several side by side."""

from lassocert.reports.page.several import render_side_by_side
from lassocert.reports.page.single import render

__all__ = ["render", "render_side_by_side"]
