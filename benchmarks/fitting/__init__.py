"""What `benchmarks.fit` and `benchmarks.quality` share: the labelled data, and the fitting of each model."""
