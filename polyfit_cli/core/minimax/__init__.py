"""Curves whose largest error is least: one polynomial, or pieces that meet."""
