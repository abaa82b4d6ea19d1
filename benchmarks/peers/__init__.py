"""lassocert timed beside other Lasso solvers. `benchmarks/test_peers.py` is the timed run."""
