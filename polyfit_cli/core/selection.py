"""Choose an order and a lambda by their score."""

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints

TIE = 1e-12  # scores that agree this closely, relative to their size, differ only by rounding


def as_cost(name: str, score: Floats) -> Floats:
    """The named score, turned so that lower is better."""
    return -score if name == "log_evidence" else score


def choose(score: Floats, trusted: Bools, orders: Ints, lambdas: Floats) -> Ints:
    """Each draw's best cell, as an index into the flattened (orders, lambdas), or -1 for none.

    The lowest score wins, and a tie goes to the lowest order, then the largest lambda.
    An undefined score never wins; an untrusted one only if no trusted one is defined.
    """
    preference = np.lexsort((np.tile(-lambdas, len(orders)), np.repeat(orders, len(lambdas))))
    score = score.reshape(len(score), -1)[:, preference]
    defined = np.isfinite(score)
    eligible = defined & trusted.reshape(score.shape)[:, preference]
    eligible |= defined & ~eligible.any(axis=1, keepdims=True)
    score = np.where(eligible, score, np.inf)
    best = score.min(axis=1, keepdims=True)
    winner = (score <= best + TIE * np.abs(best)).argmax(axis=1)
    return np.where(defined.any(axis=1), preference[winner], -1)
