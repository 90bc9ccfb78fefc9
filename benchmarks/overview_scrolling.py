"""CPU time per frame of the Overview's list, with 2,000 cards made from the sample's clients.

Run it with `python benchmarks/overview_scrolling.py`.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication

from egm_studio.gui import theme
from egm_studio.gui.views.overview.card_list import CardList
from egm_studio.study.opening import open_study
from egm_studio.study.overview import cards_of

PEOPLE, FRAMES = 2000, 150


def frame_ms(change: Callable[[], object]) -> float:
    start = time.thread_time()
    change()
    QApplication.processEvents()
    return 1000 * (time.thread_time() - start)


def summarise(label: str, times: list[float]) -> None:
    median, high, most = np.percentile(times, [50, 95, 100])
    print(f"{label}: median {median:.1f} ms, 95th percentile {high:.1f} ms, most {most:.1f} ms")


def main() -> None:
    app = QApplication([])
    theme.apply_theme(app, "light")
    sample, cards = list(cards_of(open_study())), CardList()
    cards.sort("gain")
    cards.show()
    people = [replace(sample[n % len(sample)], person=f"person {n}") for n in range(PEOPLE)]
    summarise("A card arrives", [frame_ms(partial(cards.add, card)) for card in people])
    bar = cards.verticalScrollBar()
    for width, height in ((480, 540), (1010, 920)):
        cards.resize(width, height)
        for label, step in (("scrolling", 40), ("a new screen each frame", height)):
            frame_ms(cards.scrollToTop)
            places = range(step, min(step * FRAMES, bar.maximum()), step)
            times = [frame_ms(partial(bar.setValue, place)) for place in places]
            summarise(f"{width}x{height}, {label}", times)
    summarise("Sorting", [frame_ms(partial(cards.sort, o)) for o in ("name", "nose", "energy")])


if __name__ == "__main__":
    main()
