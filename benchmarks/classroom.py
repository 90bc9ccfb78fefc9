"""Measure the classroom's answers in a real window, for docs/classroom.md.

python -m benchmarks.classroom NAME=DATA... [--people N] [--photos N] [--draws N]

DATA is a folder of photos, or FOLDER,SPLIT where a split file names the people. Each draw gives
some people's files to the Classroom view, and asks about their other photos and one photo of each
stranger. The eyes are found, never supplied, and a photo with no answer counts as a wrong one.
"""

import os
import tempfile
from pathlib import Path

import click
import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.speed.event_loop import keep_settings_in, wait_until
from egm_studio.evaluation.protocols.people import by_person
from egm_studio.gui.shell.window import MainWindow
from egm_studio.study.opening import open_study

MOST_OWN = 12  # Photos of each person that are asked about.


def settle(window):
    wait_until(lambda: window.is_complete and not window.state.runner.is_busy())


def one_draw(window, files, people, photos, seed):
    """For each own photo and for each stranger's, whether the answer was right."""
    random, view = np.random.default_rng(seed), window.views["Classroom"]
    drawn = [list(random.permutation(files[n])) for n in random.permutation(len(files))]
    window.state.begin(open_study())
    window.state.select(view="Classroom")
    for own in drawn[:people]:
        settle(window)
        known = set(view.roster.cards)
        view.roster.newcomer.given.emit(own[:1])
        settle(window)
        (name,) = view.roster.cards.keys() - known
        if own[1:photos]:
            view.roster.cards[name].given.emit(own[1:photos])
    settle(window)

    def answer(file):
        view.question.given.emit([file])
        settle(window)
        return view.question.headline.text()

    named = [
        answer(file) == f"This is {name}"
        for name, own in zip(list(view.roster.cards), drawn[:people], strict=True)
        for file in own[photos : photos + MOST_OWN]
    ]
    return named, [answer(own[0]) == "This is nobody enrolled" for own in drawn[people:]]


def cell(draws):
    right = np.concatenate(draws)
    worst = min(map(np.mean, draws))
    return f"{100 * right.mean():.1f}% of {len(right)}; worst draw {100 * worst:.0f}%"


@click.command(help=__doc__)
@click.argument("data", nargs=-1, required=True)
@click.option("--people", default=4)
@click.option("--photos", default=3)
@click.option("--draws", default=10)
def main(data, people, photos, draws):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "EGM_STUDIO_CACHE": scratch}
        application = QApplication([])
        keep_settings_in(scratch)
        window = MainWindow(remembers_layout=False)
        window.show()
        window.start()
        settle(window)
        print("| Set | Own photos named rightly | Strangers called nobody |\n|---|---|---|")
        for name, _, paths in (one.partition("=") for one in data):
            folder, _, split = paths.partition(",")
            catalogue = open_study(Path(folder), split=split or None).data.catalogue
            files = [
                [catalogue.root / photo.path for photo in own]
                for own in by_person(catalogue.photos).values()
            ]
            found = [one_draw(window, files, people, photos, seed) for seed in range(draws)]
            own, strangers = zip(*found, strict=True)
            print(f"| {name} | {cell(own)} | {cell(strangers)} |", flush=True)
        window.state.history.setClean()
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
