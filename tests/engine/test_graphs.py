from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph
from scipy.spatial.distance import cdist, pdist

from egm_studio.engine.graphs import edges_of, fiducial_graph, start_grid
from egm_studio.engine.lattice import make_lattice
from egm_studio.errors import InputError
from tests.engine import tiny


@pytest.mark.parametrize("scale", [1, 3])
def test_the_default_lattice_is_22_by_29(scale):
    assert [len(row) for row in make_lattice(3 * scale, scale=scale).rows] == [22] * 29


@pytest.mark.parametrize("triangular", [False, True])
@pytest.mark.parametrize("spacing", [2, 3, 4, 5, 9, 14])
def test_lattices_keep_their_spacing(spacing, triangular):
    lattice = make_lattice(spacing, triangular)
    assert pdist(lattice.sites).min() == spacing
    middle = lattice.nearest(np.array([46, 60]))
    nearest_first = cdist(lattice.sites[middle], lattice.sites)[0].argsort()
    for diagonal, count in ((True, 6 if triangular else 8), (False, 6 if triangular else 4)):
        around = np.flatnonzero(lattice.around(middle, diagonal))
        assert set(around) == set(nearest_first[: count + 1])


def test_the_start_grid_takes_every_third_column_and_fourth_row():
    lattice = make_lattice(3)
    expected = [[14 + 9 * column, 18 + 12 * row] for row in range(8) for column in range(8)]
    assert lattice.sites[start_grid(lattice, 64)].tolist() == expected


@pytest.mark.parametrize("triangular", [False, True])
def test_a_start_grid_has_any_number_of_nodes(triangular):
    for nodes in range(1, 401, 7):
        assert len(set(start_grid(make_lattice(3, triangular), nodes))) == nodes
    with pytest.raises(InputError, match="does not fit"):
        start_grid(make_lattice(20, triangular), 64)


def test_edges_are_four_connected_on_the_grid():
    lattice = make_lattice(3)
    edges = edges_of(lattice.sites[start_grid(lattice, 64)])
    across = {(n, n + 1) for n in range(64) if n % 8 < 7}
    assert set(map(tuple, edges)) == across | {(n, n + 8) for n in range(56)}


@pytest.mark.parametrize("count", [1, 2, 3, 12, 40])
def test_edges_connect_any_graph(count):
    points = np.random.default_rng(count).permutation(make_lattice(3).sites)[:count]
    edges, squares = edges_of(points), cdist(points, points, "sqeuclidean")
    expected = {
        (a, b)
        for a, b in combinations(range(count), 2)
        if (np.delete(squares[a] + squares[b], [a, b]) > squares[a, b]).all()
    }
    assert set(map(tuple, edges)) == expected
    joined = coo_array((np.ones(len(edges)), edges.T), (count, count))
    assert csgraph.connected_components(joined, directed=False)[0] == 1


def test_fiducial_points_lie_on_the_mean_face():
    face = np.mean([one.pixels for one in tiny.samples(40, (1,))], 0)
    lattice = make_lattice(3)
    nodes = lattice.sites[fiducial_graph(lattice)]
    left_pupil = np.add(np.unravel_index(face[43:55, 20:38].argmin(), (12, 18))[::-1], (20, 43))
    mouth_line = 73 + face[73:90, 36:56].mean(1).argmin()
    assert cdist([left_pupil, (31, mouth_line), (61, mouth_line)], nodes).min(1).max() <= 2.5
