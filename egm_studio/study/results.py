"""The graphs and scores that a study and all those derived from it have computed."""

from egm_studio.engine.cache import Cache
from egm_studio.study.learned import Learned

_BUDGET = 400 * 2**20


class Results(Cache):
    def __init__(self) -> None:
        super().__init__(_BUDGET)

    def people_learned(self) -> list[str]:
        """Everyone who has a graph here, under any settings."""
        with self._lock:
            values = [value for value, _ in self._entries.values()]
        return sorted({value.person for value in values if isinstance(value, Learned)})
