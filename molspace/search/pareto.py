"""Pareto fronts and hypervolume. Every coordinate is better when larger."""

from itertools import pairwise

import numpy as np

from molspace.arrays import Array


def on_front(points: Array) -> Array:
    """Whether no other point is at least as good in every coordinate and better in one."""
    remaining = np.lexsort(-points.T)
    front = np.zeros(len(points), bool)
    while len(remaining):
        best, others = points[remaining[0]], points[remaining]
        front[remaining[(others == best).all(1)]] = True
        remaining = remaining[(others > best).any(1)]
    return front


def open_boxes(points: Array, floor: Array) -> tuple[Array, Array]:
    """Lower and upper corners of boxes that tile what is above `floor` and beaten by no point."""
    points = points[(points > floor).all(1)]
    if not len(points) or len(floor) == 1:
        return np.max([floor, *points], axis=0)[None], np.full((1, len(floor)), np.inf)
    points = points[on_front(points)]
    cuts = [floor[-1], *np.unique(points[:, -1]), np.inf]
    lower, upper = [], []
    for bottom, top in pairwise(cuts):
        low, high = open_boxes(points[points[:, -1] >= top, :-1], floor[:-1])
        lower.append(np.column_stack([low, np.full(len(low), bottom)]))
        upper.append(np.column_stack([high, np.full(len(high), top)]))
    return np.concatenate(lower), np.concatenate(upper)


def hypervolume(points: Array, floor: Array) -> float:
    ceiling = np.max([floor, *points], axis=0)
    lower, upper = open_boxes(points, floor)
    return float(np.prod(ceiling - floor) - (np.minimum(upper, ceiling) - lower).prod(1).sum())
