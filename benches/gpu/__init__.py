"""Every check that needs a GPU. `python -m benches.gpu` runs them."""
