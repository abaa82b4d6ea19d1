"""Judging a solver. One problem flows one way: case, request, answer, result, record.

`exchange`, `solver`, `calling`, `estimator`, `loading` and the adapters also run in a solver's own
environment, so they need only NumPy 1.26 and Python 3.9.
"""
