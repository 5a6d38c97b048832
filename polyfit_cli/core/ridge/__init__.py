"""Least squares and ridge regression in closed form. Start at optimum.py."""
