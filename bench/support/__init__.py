"""What the benchmarks share: the product as a black box, sites to crawl, the stopwatch and the report."""
