"""Side-by-side benchmarks. Run `python -m benches --help` from the repository root."""
