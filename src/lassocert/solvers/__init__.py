"""float64 solvers. Each improves a point; `descent` checks it, and stops when a certificate holds."""
