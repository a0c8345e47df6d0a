"""One module for each benchmark, each with a `run` function."""
