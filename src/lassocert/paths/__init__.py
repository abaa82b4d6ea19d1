"""Solving for many values of lam, and choosing among them."""

from lassocert.paths.cross_validation import CrossValidation, cross_validate
from lassocert.paths.path import SolutionPath, solve_path

__all__ = ["CrossValidation", "SolutionPath", "cross_validate", "solve_path"]
