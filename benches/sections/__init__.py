"""One comparison a module. Each has a `run` that returns a table, or several."""
