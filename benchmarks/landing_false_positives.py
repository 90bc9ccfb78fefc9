"""How often the tests of where nodes land find a difference that is not there.

    python benchmarks/landing_false_positives.py [DATA] [--trials N]

Each trial gives meaningless labels to the real graphs of six splits out of sixteen, so every
finding is false. Exits with 1 if a rate is clearly above its level.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np

import egm_studio as egm
from egm_studio.analysis.landing.difference import FAMILIES, profile
from egm_studio.analysis.landing.graphs import Graph, Graphs
from egm_studio.analysis.landing.recurrence import Recurrence
from egm_studio.analysis.landing.statistics import LEVEL, mean_intervals, mean_of, permutation_test

SPLITS, DRAWN, RELABELLINGS, FACE_REGIONS = 16, 6, 199, slice(6)


CONFOUNDED = "one method on other splits"  # Not held to the level: a split moves all its graphs.


def sides(landing, splits, random):
    """Ways to say which graphs are on the first side."""
    people = list(landing.people)
    third, four = (set(random.choice(people, n, replace=False)) for n in (len(people) // 3, 4))
    habit = dict(zip(people, random.beta(0.2, 0.4, len(people)), strict=True))
    return {
        "a third of the people": [graph.person in third for graph in landing.graphs],
        "four people": [graph.person in four for graph in landing.graphs],
        "some people on both sides": [random.random() < habit[g.person] for g in landing.graphs],
        "nearly everyone on both sides": random.random(len(landing.graphs)) < 0.5,
        CONFOUNDED: [graph.split in splits[::2] for graph in landing.graphs],
    }


def renamed(landing, splits, random):
    """With the names of each split shuffled, so that nothing can recur but by chance."""
    graphs = []
    for split in splits:
        own = [graph for graph in landing.graphs if graph.split == split]
        for graph, name in zip(own, random.permutation([g.person for g in own]), strict=True):
            graphs.append(replace(graph, learned=replace(graph.learned, person=name)))
    return Graphs("", 0, tuple(graphs))


def trial(landing, profiles, random):
    found, splits = {}, (random.choice(SPLITS, DRAWN, replace=False) + 1).tolist()
    landing = Graphs("", 0, tuple(graph for graph in landing.graphs if graph.split in splits))
    for design, is_first in sides(landing, splits, random).items():
        pairs = list(zip(landing.graphs, is_first, strict=True))
        groups = (Graphs("", 0, tuple(g for g, side in pairs if side == s)) for s in (True, False))
        first, second = (group.by_person(profiles.get) for group in groups)
        p = permutation_test(first, second, FAMILIES, random.integers(2**32), RELABELLINGS)
        found[f"A difference, for {design}"] = p.min() <= LEVEL
    found["Recurrence above chance"] = (
        Recurrence.of(renamed(landing, splits, random)).excess.low > 0
    )
    return found


def coverage(landing, random, trials):
    """The set's people are the population, and as many are drawn from it."""
    shares = landing.by_person(Graph.shares)
    rows, truth = np.array(list(shares.values())), mean_of(shares)
    drawn = (dict(enumerate(random.choice(rows, len(rows)))) for _ in range(trials))
    ends = np.array(list(map(mean_intervals, drawn)))
    return ((ends[..., 1] <= truth) & (truth <= ends[..., 2])).mean(0)[FACE_REGIONS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--trials", type=int, default=500)
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    landing = egm.where_nodes_land(egm.open_study(arguments.data).but(repeats=SPLITS))
    profiles = {graph: profile(graph) for graph in landing.graphs}
    trials = [trial(landing, profiles, random) for _ in range(arguments.trials)]
    rates = {name: np.mean([one[name] for one in trials]) for name in trials[0]}
    for name, rate in rates.items():
        print(f"{name:<50}{rate:6.1%}")
    held = coverage(landing, random, arguments.trials)
    print(f"The regions' intervals hold the truth in {held.min():.0%} to {held.max():.0%}")
    del rates[f"A difference, for {CONFOUNDED}"]
    return int(max(rates.values()) > LEVEL + 3 * np.sqrt(LEVEL * (1 - LEVEL) / len(trials)))


if __name__ == "__main__":
    sys.exit(main())
