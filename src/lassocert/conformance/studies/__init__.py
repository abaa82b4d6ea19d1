"""Precision studies: the digits that solvers keep as a problem gets harder."""
