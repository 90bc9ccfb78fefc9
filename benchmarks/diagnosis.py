"""Measure whether diagnoses come true, for the tables of docs/diagnosis.md.

python benchmarks/diagnosis.py --splits DIR NAME=FOLDER... [--glasses FILE] [--part NAME]...

The sets orl, imm and yale-b also serve to check the stresses. `--splits` holds NAME-*.csv, and
`--glasses` is a table with ORL's columns path and glasses (yes or no).
"""

import csv
import re
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean

import click
import numpy as np
from disguises import REGION_OF, disguised_study
from scipy.stats import spearmanr

import egm_studio as egm
from egm_studio.evaluation.split import Split
from egm_studio.study.data.data_set import DataSet
from egm_studio.study.diagnosis.remedies import ranked

METHODS = {
    "`nmegm`": ("nmegm", {}),
    "`e-nmegm`": ("e-nmegm", {}),
    "lighting normalised": ("e-nmegm", {"log_image": True, "local_contrast": 4}),
    "`eigenfaces`": ("eigenfaces", {}),
    "spread graph": ("e-nmegm", {"measure": "separation", "spacing": 4}),
    "`robust`": ("robust", {}),
}
UNDISGUISED = {False: "accepted undisguised", True: "rejected undisguised"}


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def counted(flags):
    return f"{sum(flags)} of {len(flags)}" + (f" ({fmean(flags):.0%})" if flags else "")


def disguises(sets, _):
    """Someone is rejected if half or more of their bare photos are.

    Those who are rejected when nobody wears anything were not trapped by a disguise.
    """
    people = []
    for name, studies in sets.items():
        for seed, plain in enumerate(studies(), 1):
            study, worn = disguised_study(plain, seed)
            diagnosis, fold = study.diagnose(), study.fold()
            control, threshold = plain.fold(), plain.diagnose().threshold
            for person in worn.keys() & set(fold.people):
                bare = fold.face_set.samples(p for p in study.people[person] if p.role == "test")
                real = (fold.score_samples(bare, [person]) >= diagnosis.threshold).mean()
                anyway = (control.score_samples(bare, [person]) >= threshold).mean() <= 0.5
                cell = diagnosis.person(person).cells[REGION_OF[worn[person]]]
                groups = {name, worn[person], "all", UNDISGUISED[bool(anyway)]}
                people.append((groups, real <= 0.5, cell.accepted.fails))
    heading("", "Rejected people foreseen", "False alarms among the rest", "Rejected undisguised")
    for group in (*sets, *REGION_OF, "all", *UNDISGUISED.values()):
        own = [(rejected, alarm) for groups, rejected, alarm in people if group in groups]
        alarms = (counted([a for r, a in own if r == kind]) for kind in (True, False))
        row(group, *alarms, counted([UNDISGUISED[True] in g for g, *_ in people if group in g]))


def verdicts(sets, _):
    heading("Split", "Verdict", "Change in false rejects", "Change in test EER", "Contradicts")
    for name, studies in sets.items():
        for number, study in enumerate(studies(), 1):
            verdict = study.diagnose().verdict
            learned, rectangle = study.evaluate("e-nmegm", "nmegm")
            test = 100 * (learned.eer("test") - rectangle.eer("test"))
            wrong = {"helps": test, "harms": -test, "unclear": 0}[verdict.learning] > 1
            change = f"{100 * verdict.difference.estimate:+.1f} ({verdict.difference.span})"
            row(
                f"{name} {number}",
                verdict.learning,
                change,
                f"{test:+.1f}",
                "yes" if wrong else "no",
            )


def remedies(sets, _):
    heading("Split", "Best remedy that keeps the jets", "Test EER before", "After", "Ratio")
    ratios = []
    for name, studies in sets.items():
        for number, study in enumerate(studies(), 1):
            tried = ranked(study.diagnose().remedies())
            best = next(remedy for remedy in tried if "jets" not in remedy.set)
            before, after = (100 * s.result().eer("test") for s in (study, study.with_remedy(best)))
            ratios.append(after / before)
            row(f"{name} {number}", best.name, f"{before:.1f}", f"{after:.1f}", f"{ratios[-1]:.2f}")
    row("Geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}")


def stresses(sets, glasses):
    """Clients train and evaluate without a condition, and are tested on real photos with it."""
    trials = {"yale-b": yale_light, "imm": imm_turn} | (
        {"orl": orl_glasses(glasses)} if glasses else {}
    )
    heading(
        "Stress",
        "Method",
        "Altered, accepted",
        "Real, accepted",
        "Rank correlation",
        "Of unaltered photos",
    )
    for name in filter(trials.__contains__, sets):
        first = next(sets[name]())
        for stress, role_of in trials[name](first).items():
            photos = [
                replace(face.photo, role=role_of(face))
                for face in first.faces.values()
                if face.eyes
            ]
            split = Split.from_roles(photos, stress)
            margins = []
            for title, (method, changes) in METHODS.items():
                fold = first.using(method, **changes).fold(split=split)
                diagnosis = egm.Diagnosis(fold, title)
                scores = scores_of(diagnosis, stress)
                shares = (np.concatenate(s) >= diagnosis.threshold for s in scores[::2])
                ranks = correlations(means_of(scores))
                row(f"{stress}, {name}", title, *(f"{s.mean():.0%}" for s in shares), *ranks)
                on_one_scale = egm.Diagnosis(fold.using(thresholds="z"), title)
                margins.append(means_of(scores_of(on_one_scale, stress)))
            # Without each person's mean, what is left is which method suits them.
            own = np.hstack(margins - np.mean(margins, axis=0))
            row(f"{stress}, {name}", "between one person's methods", "", "", *correlations(own))


def scores_of(diagnosis, stress):
    """Each person's scores on altered, on unaltered and on real photos."""
    fold, altered, plain, real = diagnosis.fold, [], [], []
    for person in fold.people:
        if own := fold.face_set.samples(p for p in fold.split.probes("test") if p.person == person):
            altered.append([one.score for one in diagnosis.trial(person, stress).own])
            plain.append([one.score for one in diagnosis.trial(person, "unaltered").own])
            real.append(fold.score_samples(own, [person])[0])
    return altered, plain, real


def means_of(scores):
    return np.array([[fmean(own) for own in kind] for kind in scores])


def correlations(means):
    """Of the altered and of the unaltered photos with the real ones."""
    *guesses, real = means
    return [f"{spearmanr(guess, real).statistic:.2f}" for guess in guesses]


def with_impostors(study, role_of):
    """Every fifth person never trains."""
    impostors = list(study.people)[::5]

    def role(face):
        own = role_of(face)
        return (
            own
            if face.photo.person not in impostors
            else "eval"
            if own in ("train", "eval")
            else None
        )

    return role


def yale_light(study):
    frontal = {
        (0, 0): "train",
        (5, 10): "train",
        (-5, -10): "train",
        (10, 0): "eval",
        (-10, 0): "eval",
    }

    def lit_from(side):
        def role_of(face):
            if not (lamp := re.search(r"A([+-]\d+)E([+-]\d+)", face.photo.path)):
                return None
            across, up = map(int, lamp.groups())
            is_real = 35 <= side * across <= 70 and abs(up) <= 20
            return "test" if is_real else frontal.get((across, up))

        return with_impostors(study, role_of)

    return {"left light": lit_from(1), "right light": lit_from(-1)}


def imm_turn(study):
    roles = {"1": "train", "5": "train", "2": "eval", "3": "test", "4": "test"}
    return {"turn": with_impostors(study, lambda face: roles.get(face.photo.path.split("-")[1][0]))}


def orl_glasses(file):
    def trials(study):
        with file.open(newline="", encoding="utf-8") as lines:
            worn = {line["path"] for line in csv.DictReader(lines) if line["glasses"] == "yes"}
        roles = {}
        for number, own in enumerate(study.people.values()):
            bare = [photo.path for photo in own if photo.path not in worn]
            if 1 < len(bare) < len(own):
                roles |= {photo.path: "test" for photo in own if photo.path in worn}
                roles |= dict.fromkeys(bare, "eval") | dict.fromkeys(bare[:-1][:3], "train")
            else:
                trains = 3 if number % 5 else 0
                roles |= {p.path: "train" if n < trains else "eval" for n, p in enumerate(own[:5])}
        return {"eyes": lambda face: roles.get(face.photo.path)}

    return trials


def speed(*_):
    """CPU seconds on the sample, after compilation; and on more people, made by mirroring."""

    def timed(title, work):
        start = time.process_time()
        work()
        row(title, f"{time.process_time() - start:.2f}")

    study = egm.open_study()
    for method in ("e-nmegm", "robust"):
        study.using(method).diagnose().person("s1")
    study.results.clear()
    diagnosis = study.but().diagnose()
    heading("Work", "CPU seconds, of all cores together")
    timed("A first person, with training and both thresholds", lambda: diagnosis.person("s1"))
    timed("Another person", lambda: diagnosis.person("s3"))
    timed("Their map of reliance", lambda: diagnosis.reliance_map("s3"))
    timed("The matrix", lambda: list(diagnosis.people()))
    timed("The verdict", lambda: diagnosis.verdict)
    study.results.clear()
    timed("The remedies, with nothing trained", lambda: list(study.but().diagnose().remedies()))
    study.results.clear()
    robust = study.using("robust").diagnose()
    timed("`robust`: a first person", lambda: robust.person("s1"))
    timed("`robust`: another person", lambda: robust.person("s3"))
    timed("`robust`: the verdict", lambda: robust.verdict)
    faces = {name: [study.faces[p.path].pixels for p in own] for name, own in study.people.items()}
    for copies in (1, 2, 4):
        arrays = {
            f"{name} {n}": [np.flip(face, ((), 1, 0, (0, 1))[n]) for face in own]
            for n in range(copies)
            for name, own in faces.items()
        }
        larger = egm.open_study(arrays).using(alignment="aligned").diagnose()
        larger.person(larger.clients[0])
        timed(
            f"The matrix of {len(larger.clients)} trained clients", lambda d=larger: [*d.people()]
        )


PARTS = {part.__name__: part for part in (disguises, stresses, verdicts, remedies, speed)}


@click.command(help=__doc__)
@click.argument("folders", nargs=-1)
@click.option("--splits", type=click.Path(exists=True, path_type=Path), default=".")
@click.option("--glasses", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True)
def main(folders, splits, glasses, parts):
    def opening(name, folder):
        if not (files := sorted(splits.glob(f"{name}-*.csv"))):
            raise click.UsageError(f"{splits} has no file {name}-*.csv")

        @cache
        def split_sets():
            """The eyes are found once, for all splits."""
            first = egm.open_study(folder, split=files[0]).data
            first.faces()
            known = DataSet(first.source, first.catalogue, readings=first.all_readings())
            return [first, *(known.reread("auto", file, False) for file in files[1:])]

        return lambda: map(egm.Study, split_sets())

    sets = {name: opening(name, folder) for name, folder in (f.split("=", 1) for f in folders)}
    for part in parts or PARTS:
        PARTS[part](sets, glasses)


if __name__ == "__main__":
    main()
