"""Plumbing that knows nothing of the Lasso."""
