"""Points as a Dataset: drawn at random, read from a file, or taken from arrays and frames."""
