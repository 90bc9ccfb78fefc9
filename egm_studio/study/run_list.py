"""The half of a study that reads no photo: its runs, their split, and the ways to change them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

from egm_studio.engine.presets import TABLE_ONE
from egm_studio.engine.settings import Settings, setting_name
from egm_studio.errors import InputError
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import Method, Plan
from egm_studio.study.choices.runs import Run, checked_name, told_apart
from egm_studio.study.choices.shapes import Shape, Stroke
from egm_studio.study.data.data_set import DataSet
from egm_studio.study.imported import with_own_paths
from egm_studio.study.ledger import Sweep

_FIRST_RUNS = tuple(Run(Method.of(name), number=n, origin=name) for n, name in enumerate(TABLE_ONE))


@dataclass(frozen=True, eq=False, repr=False)
class RunList:
    """The base of `Study`, which describes the fields."""

    data: DataSet
    plan: Plan = field(default_factory=Plan)
    runs: tuple[Run, ...] = _FIRST_RUNS
    current: int = TABLE_ONE.index("e-nmegm")  # A run's number.
    sweeps: tuple[Sweep, ...] = ()

    def but(self, **changes: Any) -> Self:
        """With another split, for all runs.

        Parameters
        ----------
        **changes
            `protocol`, `seed` and the number of `repeats` draw it. `sample_impostors=True` borrows
            the sample's people as impostors. `split_by` is a column whose values `train_on` train
            and `test_on` test, and `balance` a column of which each role gets the same mix.

        Returns
        -------
        Study
        """
        return self._under(self.plan.but(**changes))

    def using(self, method: str | Method | None = None, **settings: Any) -> Self:
        """With another preset, other settings, or both, in the current run.

        `alignment` describes the photos, so it changes in every run. A method that is a plain run
        already is not made twice: that run becomes the current one.

        Parameters
        ----------
        method : str or Method, optional
            A key of `PRESETS`, or a method. By default, the current run's.
        **settings
            Changes to the method.

        Returns
        -------
        Study
        """
        chosen = self._method(method).changed(**settings)
        study = self
        if "alignment" in map(setting_name, settings):
            study = self._aligned(chosen.settings.alignment)
        if method and self.run.is_plain and (same := study.run_for(chosen)) in study.runs:
            return study.with_current(same)
        return study.changing(study.run, method=chosen)

    @cached_property
    def run(self) -> Run:
        """The current run."""
        return next(run for run in self.runs if run.number == self.current)

    @property
    def shown_runs(self) -> list[Run]:
        """Those that are not hidden, of which the current run is always one."""
        return [run for run in self.runs if not run.hidden]

    def run_named(self, name: str | Run) -> Run:
        """One of the study's runs.

        Parameters
        ----------
        name : str or Run
            Its label or name. Given a run, the answer is the study's own version of it.

        Returns
        -------
        Run
        """
        if isinstance(name, Run):
            found = [run for run in self.runs if run.number == name.number]
        else:
            found = self._named(name)
        if not found:
            labels = ", ".join(run.label for run in self.runs)
            raise InputError(f"There is no run {name!r}: choose from {labels}")
        return found[0]

    def with_run(
        self,
        method: str | Method | Run | None = None,
        *,
        name: str = "",
        note: str = "",
        masks: Iterable[Shape] = (),
        **settings: Any,
    ) -> Self:
        """With one more run, which becomes the current one unless it is another system's scores.

        Parameters
        ----------
        method : str, Method or Run, optional
            A preset, a method, or a run to copy with its edits. By default, the current run.
        name, note : str, optional
            Without a name, the run goes by its preset and changes.
        masks : iterable of str or Stroke, optional
            Shapes to mask for everyone.
        **settings
            Changes to the method.
        """
        run = self.run if method is None else method
        if not isinstance(run, Run):
            run = Run(self._method(run))
        edits = run.edits
        for shape in [cast(Shape, masks)] if isinstance(masks, str | Stroke) else masks:
            edits = edits.with_mask(shape)
        if run.method:
            run = run.but(method=run.method.changed(**settings), origin=run.method.preset)
        elif settings or edits != run.edits:
            raise InputError(f"{run.label} is another system's scores: it has no settings or masks")
        elif run.scores:
            paths = (photo.path for photo in self.data.catalogue.photos)
            run = run.but(scores=with_own_paths(run.scores, paths))
        number = max(one.number for one in self.runs) + 1
        name = checked_name(name) or run.name
        run = run.but(name=name, note=note, edits=edits, hidden=False, number=number, suffix="")
        study = replace(self, runs=(*self.runs, told_apart(run, self.runs)))
        return study.with_current(run) if run.method else study

    def with_runs(self, *methods: str | Method | Run) -> Self:
        """With only these runs shown, in this order. The others stay, hidden.

        Parameters
        ----------
        *methods : str, Method or Run
            Runs or their labels. Presets and methods that are no run yet become one.

        Returns
        -------
        Study
        """
        study, wanted = self, {}
        for method in methods:
            if (run := study.run_for(method)) not in study.runs:
                added = study.with_run(run)
                study, run = replace(study, runs=added.runs), added.runs[-1]
            wanted[run.number] = run.but(hidden=False)
        own = [run for run in wanted.values() if run.method]
        if not own:
            raise InputError("A study needs a run of its own: name a method")
        others = [run.but(hidden=True) for run in study.runs if run.number not in wanted]
        study = replace(study, runs=(*wanted.values(), *others))
        return study if study.current in wanted else study.with_current(own[0])

    def with_current(self, run: str | Run) -> Self:
        """With another of its runs as the current one, and so under that run's split.

        Parameters
        ----------
        run : str or Run
            A run of this study, or its name or label.

        Returns
        -------
        Study
        """
        run = self.run_named(run)
        if run is self.run:
            return self
        if run.method is None:
            raise InputError(f"{run.label} is another system's scores: it has no graphs to show")
        runs = [one.but(hidden=False) if one is run else one for one in self.runs]
        if run.plan:
            runs = [one.but(plan=one.plan or self.plan) if one.method else one for one in runs]
        return replace(self, runs=tuple(runs), current=run.number)._under(run.plan or self.plan)

    def changing(self, run: str | Run, /, **changes: Any) -> Self:
        """With one run renamed, annotated, hidden or shown.

        Parameters
        ----------
        run : str or Run
            A run of this study, or its name or label.
        **changes
            `name`, `note` or `hidden`.

        Returns
        -------
        Study
        """
        old = self.run_named(run)
        if unknown := changes.keys() - {"name", "note", "hidden", "method", "edits", "plan"}:
            raise InputError(f"A run has no {min(unknown)} to change: try name, note or hidden")
        new = old.but(**changes)
        new = new.but(name=checked_name(new.name), note=str(new.note), hidden=bool(new.hidden))
        if new.hidden and old is self.run:
            return self._leaving("hidden").changing(old, **changes)
        if new.but(suffix="").label != old.but(suffix="").label:
            new = told_apart(new.but(suffix=""), (one for one in self.runs if one is not old))
        return replace(self, runs=tuple(new if one is old else one for one in self.runs))

    def without_run(self, run: str | Run) -> Self:
        """Without one of its runs. If that was the current one, another takes over.

        Parameters
        ----------
        run : str or Run
            A run of this study, or its name or label.

        Returns
        -------
        Study
        """
        gone = self.run_named(run)
        study = self._leaving("deleted") if gone is self.run else self
        sweeps = (sweep.without(gone.number) for sweep in self.sweeps)
        return replace(
            study,
            runs=tuple(one for one in study.runs if one.number != gone.number),
            sweeps=tuple(sweep for sweep in sweeps if sweep.runs),
        )

    def run_for(self, method: str | Method | Run | None) -> Run:
        """The run that a label, a preset or a method means: one of the study's, or a new one.

        A method takes edits only from the current run, and only if it is that run's method.
        """
        if method is None or isinstance(method, Run):
            return method or self.run
        if isinstance(method, str) and (named := self._named(method)):
            return named[0]
        method = self._method(method)
        runs = self.run, *(run for run in self.runs if run.is_plain)
        new = Run(method, number=-1, origin=method.preset)
        return next((run for run in runs if run.method == method), new)

    def seen_by(self, run: Run) -> Self:
        """This study with nothing but `run`, which need not be one of its own."""
        if run is self.run:
            return self
        alone = (run.but(plan=None, hidden=False),)
        return replace(self, plan=run.plan or self.plan, runs=alone, current=run.number, sweeps=())

    @property
    def method(self) -> Method:
        """The current run's preset and settings."""
        assert self.run.method
        return self.run.method

    @property
    def settings(self) -> Settings:
        """The current run's settings."""
        return self.method.settings

    @cached_property
    def edits(self) -> Edits:
        """The current run's, and the corrections that all runs share."""
        own = self.run.edits
        return self.plan.corrections.but(masks=own.masks, nodes=own.nodes, occluders=own.occluders)

    def _method(self, method: str | Method | None) -> Method:
        """A preset keeps the photos' alignment."""
        if isinstance(method, str):
            return Method.of(method, alignment=self.settings.alignment)
        if not isinstance(method, Method | None):
            raise InputError(f"A method is a preset's name or a Method, not {method!r:.80}")
        return method or self.method

    def _named(self, name: str) -> list[Run]:
        labelled = [run for run in self.runs if run.label == name]
        return labelled or [run for run in self.runs if run.name and run.name == name]

    def _under(self, plan: Plan) -> Self:
        runs: list[Run] = []
        for run in self.runs:
            runs.append(told_apart(run.but(plan=None) if run.plan == plan else run, runs))
        return replace(self, plan=plan, runs=tuple(runs))

    def _aligned(self, alignment: str) -> Self:
        runs = (
            run.but(method=run.method.changed(alignment=alignment)) if run.method else run
            for run in self.runs
        )
        return replace(self, runs=tuple(runs))._under(self.plan)

    def _leaving(self, fate: str) -> Self:
        """With the nearest other run current, at best a shown one of the same split."""
        others = [run for run in self.runs if run.method and run is not self.run]
        if not others:
            raise InputError(f"{self.run.label} is the study's only method, so it cannot be {fate}")
        heir = min(others, key=lambda r: (r.hidden, bool(r.plan), abs(r.number - self.current)))
        return self.with_current(heir)
