"""Each module here is a case: it has `measure(bench)`, which calls `bench.report` for each row."""
