"""Least-squares splines: their basis, the placing of their knots, and the fit."""
