"""The papers' matching, written for clarity and not for speed. Planes are (H, W, M)."""

import math

import numpy as np


def square(radius):
    span = range(-radius, radius + 1)
    return sorted(((x, y) for y in span for x in span), key=lambda p: math.hypot(*p))


def disc(radius, step=1):
    return [
        (x, y)
        for x, y in square(radius)
        if math.hypot(x, y) <= radius and x % step == y % step == 0
    ]


def jet_at(planes, places):
    """The jets at `places` (..., 2), with the image's edges replicated."""
    x, y = np.moveaxis(np.asarray(places), -1, 0)
    return planes[np.clip(y, 0, len(planes) - 1), np.clip(x, 0, planes.shape[1] - 1)]


def local_match(planes, nodes, jets, moves, mapped=lambda jets: jets):
    """(11) for each of `nodes` (L, 2): their costs (2) and places."""
    places = nodes + np.array(moves)[:, None]
    costs = np.linalg.norm(mapped(jet_at(planes, places)) - jets, axis=-1)
    return costs.min(0), places[costs.argmin(0), np.arange(len(nodes))]


def match(planes, nodes, jets, shifts, moves, mapped=lambda jets: jets):
    """(5) by trying everything: the distance, the translation and the nodes' places."""
    tries = []
    for shift in shifts:
        costs, places = local_match(planes, nodes + shift, jets, moves, mapped)
        tries.append((costs.sum(), shift, places))
    return min(tries, key=lambda one: one[0])


def deformation(offsets, edges):
    """The sum of (3) over the nodes."""
    total = 0
    for node, offset in enumerate(offsets):
        neighbours = [b if a == node else a for a, b in edges if node in (a, b)]
        total += sum(math.dist(offset, offsets[other]) for other in neighbours)
    return total
