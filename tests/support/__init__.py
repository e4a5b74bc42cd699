"""What tests and benchmarks share: real servers, made-up files, fuzzers and fault injection."""
