"""Other programs on the same workloads. They run in .venv-bench, as `python -m peers`."""
