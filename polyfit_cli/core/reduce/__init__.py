"""Reduce many points to a small triangular system. Start at triangle.py."""
