"""What a study and all those derived from it have computed."""

from egm_studio.engine.cache import Cache, Caches
from egm_studio.study.learned import Learned


class Results(Cache):
    """Graphs and scores, which are saved, and the `engine`'s caches behind them, which are not."""

    def __init__(self) -> None:
        super().__init__(megabytes=400)
        self.engine = Caches()

    def people_learned(self) -> list[str]:
        """Everyone who has a graph here, under any settings."""
        with self._lock:
            values = list(self._values.values())
        return sorted({value.person for value in values if isinstance(value, Learned)})

    def clear(self) -> None:
        super().clear()
        self.engine.clear()
