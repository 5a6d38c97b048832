"""Choose the order, the noise model and the outliers together. Start at decisions.py.

Everything here works on one set of points, in order of x.
"""
