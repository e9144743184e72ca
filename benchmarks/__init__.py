"""Measurements of labkit beside its peers. `python -m benchmarks` writes docs/performance.md."""
