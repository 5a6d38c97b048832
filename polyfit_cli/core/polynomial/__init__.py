"""Polynomials: the space that they are computed in, the bases of their weights, their shape."""
