"""A Spec in, arrays out: drawn at random, or read from a file."""
