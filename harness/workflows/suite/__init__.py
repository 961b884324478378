"""`init`, `check`, `import` and `seeds find`: making and checking a suite's files."""
