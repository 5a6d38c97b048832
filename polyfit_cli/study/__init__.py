"""A study: a grid of fits over sample sizes, noise levels and repeats. Start at pipeline.py."""
