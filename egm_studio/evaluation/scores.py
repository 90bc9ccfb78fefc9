"""The scores of a set of claims, and the claims that a threshold gets wrong."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE, Rates, Roc
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Role

Key = TypeVar("Key", bound=Hashable)
Indices = NDArray[np.int32]


class Claim(NamedTuple):
    """The image `probe`, which shows `person`, claims to be `client`."""

    client: str
    probe: str
    person: str
    score: float


@dataclass(frozen=True, eq=False)
class Scores:
    """Claims, at 16 bytes each. `scores[i]` is one `Claim`.

    Claim i says that `probes[probe_index[i]]` shows `clients[client_index[i]]`, and scores
    `values[i]`. `probe_people` runs beside `probes` and says whom each really shows.
    """

    clients: tuple[str, ...]
    probes: tuple[str, ...]
    probe_people: tuple[str, ...]
    client_index: Indices
    probe_index: Indices
    values: NDArray[np.float64]

    @classmethod
    def from_matrix(
        cls, split: Split, role: Role, matrix: ArrayLike, claims: NDArray[np.bool_] | None = None
    ) -> "Scores":
        """The `claims`, by default the split's, from a (clients, probes) matrix.

        NaN marks a claim that could not be scored. It stays in the count, as `NO_SCORE`.
        """
        claims, matrix = split.claims(role) if claims is None else claims, np.asarray(matrix)
        if matrix.shape != claims.shape:
            raise ValueError(f"Expected scores of shape {claims.shape}, not {matrix.shape}")
        rows, columns = np.nonzero(claims)
        probes = split.probes(role)
        return cls(
            split.clients,
            tuple(photo.path for photo in probes),
            tuple(photo.person for photo in probes),
            rows.astype(np.int32),
            columns.astype(np.int32),
            _finite(matrix[claims]),
        )

    @classmethod
    def from_claims(cls, claims: Iterable[tuple[str, str, str, float]]) -> "Scores":
        """Scores from (client, probe, person, score) rows, with NaN as in `from_matrix`."""
        clients: dict[str, int] = {}
        probes: dict[tuple[str, str], int] = {}
        rows = np.fromiter(
            (
                (
                    clients.setdefault(client, len(clients)),
                    probes.setdefault((probe, person), len(probes)),
                    score,
                )
                for client, probe, person, score in claims
            ),
            dtype=[("client", np.int32), ("probe", np.int32), ("score", np.float64)],
        )
        indices = rows["client"].copy(), rows["probe"].copy()
        return cls._of_numbered(clients, probes, *indices, _finite(rows["score"]))

    @classmethod
    def pooled(cls, folds: Sequence["Scores"]) -> "Scores":
        """The claims of all the folds as one set."""
        if len(folds) == 1:
            return folds[0]
        clients: dict[str, int] = {}
        probes: dict[tuple[str, str], int] = {}
        client_index = [numbered(fold.clients, clients)[fold.client_index] for fold in folds]
        probe_index = [
            numbered(zip(fold.probes, fold.probe_people, strict=True), probes)[fold.probe_index]
            for fold in folds
        ]
        indices = np.concatenate(client_index), np.concatenate(probe_index)
        values = np.concatenate([fold.values for fold in folds])
        return cls._of_numbered(clients, probes, *indices, values)

    @classmethod
    def _of_numbered(
        cls, clients: Iterable[str], probes: Collection[tuple[str, str]], *claims: NDArray
    ) -> "Scores":
        """Each of `probes` comes with its person. `claims` are the three arrays."""
        paths, people = (tuple(probe[side] for probe in probes) for side in (0, 1))
        return cls(tuple(clients), paths, people, *claims)

    def only(self, claims: list[int] | slice) -> "Scores":
        """Some of the claims, with each of their clients and probes listed once, and no other."""
        rows, client_index = np.unique(self.client_index[claims], return_inverse=True)
        columns, probe_index = np.unique(self.probe_index[claims], return_inverse=True)
        clients: dict[str, int] = {}
        probes: dict[tuple[str, str], int] = {}
        rows = numbered((self.clients[row] for row in rows), clients)
        columns = numbered(((self.probes[n], self.probe_people[n]) for n in columns), probes)
        indices = rows[client_index], columns[probe_index]
        return self._of_numbered(clients, probes, *indices, self.values[claims])

    def to_arrays(self) -> dict[str, NDArray]:
        """Plain arrays, which `np.save` stores without pickling, for `from_arrays`."""
        names = {key: np.array(getattr(self, key), dtype=str) for key in _NAMES}
        return names | {key: getattr(self, key) for key in _NUMBERS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Scores":
        """Undo `to_arrays`, refusing arrays that do not belong together."""
        kinds = dict.fromkeys(_NAMES, "U") | _NUMBERS
        for key, kind in kinds.items():
            if key not in arrays or arrays[key].ndim != 1 or arrays[key].dtype.kind != kind:
                raise InputError(f"The stored scores are damaged: {key} is missing or malformed.")
        clients, probes, people = (tuple(arrays[key].tolist()) for key in _NAMES)
        rows, columns, values = (arrays[key] for key in _NUMBERS)
        if not (
            len(probes) == len(people)
            and len(rows) == len(columns) == len(values)
            and np.all((rows >= 0) & (rows < len(clients)))
            and np.all((columns >= 0) & (columns < len(probes)))
        ):
            raise InputError("The stored scores are damaged: their arrays do not match.")
        indices = rows.astype(np.int32), columns.astype(np.int32)
        return cls(clients, probes, people, *indices, _finite(values))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: int) -> Claim:
        probe = self.probe_index[index]
        return Claim(
            self.clients[self.client_index[index]],
            self.probes[probe],
            self.probe_people[probe],
            float(self.values[index]),
        )

    @cached_property
    def is_genuine(self) -> NDArray[np.bool_]:
        """For each claim, whether the probe shows the client."""
        rows = {client: row for row, client in enumerate(self.clients)}
        owner = np.array([rows.get(person, -1) for person in self.probe_people], dtype=np.int32)
        return owner[self.probe_index] == self.client_index

    @property
    def genuine(self) -> NDArray[np.float64]:
        """The genuine claims' scores, rising. Histograms should leave out `NO_SCORE`."""
        return self._ranked_genuine[1]

    @property
    def impostor(self) -> NDArray[np.float64]:
        """The impostor claims' scores, rising."""
        return self._ranked_impostor[1]

    @cached_property
    def roc(self) -> Roc:
        """The error rates at every threshold."""
        return Roc.of(self.genuine, self.impostor)

    def rates_at(self, threshold: float) -> Rates:
        """FAR and FRR when claims at or above `threshold` are accepted."""
        return self.roc.rates_at(threshold)

    def false_accepts(self, threshold: float) -> NDArray[np.intp]:
        """Indices of the accepted impostor claims, highest score first. Costs one bisection."""
        order, values = self._ranked_impostor
        return order[np.searchsorted(values, threshold) :][::-1]

    def false_rejects(self, threshold: float) -> NDArray[np.intp]:
        """Indices of the rejected genuine claims, lowest score first. Costs one bisection."""
        order, values = self._ranked_genuine
        return order[: np.searchsorted(values, threshold)]

    def client_rocs(self) -> dict[str, Roc]:
        """The curve of each client who has claims of both kinds."""
        order = np.argsort(self.client_index, kind="stable")
        ends = np.searchsorted(self.client_index[order], np.arange(1, len(self.clients)))
        rocs = {}
        for client, own in zip(self.clients, np.split(order, ends), strict=False):
            values, genuine = self.values[own], self.is_genuine[own]
            if genuine.any() and not genuine.all():
                rocs[client] = Roc.of(values[genuine], values[~genuine])
        return rocs

    @cached_property
    def _ranked_genuine(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        return self._ranked(self.is_genuine)

    @cached_property
    def _ranked_impostor(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        return self._ranked(~self.is_genuine)

    def _ranked(self, chosen: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        order = np.flatnonzero(chosen)[np.argsort(self.values[chosen], kind="stable")]
        return order, self.values[order]

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} claims on {len(self.clients)} clients>"


_NAMES = ("clients", "probes", "probe_people")
_NUMBERS = {"client_index": "i", "probe_index": "i", "values": "f"}


def numbered(keys: Iterable[Key], numbers: dict[Key, int]) -> Indices:
    """Each key's number in `numbers`, which gains the keys that are new to it."""
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int32)


def _finite(values: NDArray) -> NDArray[np.float64]:
    return np.clip(np.nan_to_num(values.astype(np.float64), nan=NO_SCORE), NO_SCORE, -NO_SCORE)
