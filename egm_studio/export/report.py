"""A study as one HTML file."""

import base64
from collections.abc import Callable, Iterator
from dataclasses import replace

from egm_studio.bundled import RESOURCES
from egm_studio.errors import InputError
from egm_studio.evaluation.uncertainty import CONFIDENCE, RESAMPLES, compare
from egm_studio.export import report_facts as facts
from egm_studio.export.export_command import export_command, portable
from egm_studio.export.figures import figure_bytes
from egm_studio.export.markup import Child, page, table, tag
from egm_studio.export.subject import CHANGED, SYNTHETIC, WARNINGS, Subject
from egm_studio.jobs import report
from egm_studio.study.comparison import caveats, contenders
from egm_studio.study.plan import Method, Plan, assignments

_CREDIT = (
    "The sample is the ORL Database of Faces, by Olivetti Research Laboratory (AT&T Laboratories "
    "Cambridge): F. Samaria and A. Harter, “Parameterisation of a stochastic model for human face "
    "identification”, 1994. Its eye positions are model-labelled."
)
_TERMS = (
    "Per cent. FAE and FRE are the false acceptance and rejection rates on the evaluation set, "
    "which fixes three thresholds."
)
_TEST_TERMS = (
    " FA and FR are those rates on the test set at each threshold, and TER is their sum. EER is "
    "the test set's own equal error rate."
)


def report_html(subject: Subject) -> str:
    """A section that the study cannot fill says why. No folder above the data's is named."""
    study = subject.study
    imported = tuple(replace(r, name=facts.without_folders(r.name)) for r in study.imported)
    if [r.name for r in imported] != [r.name for r in study.imported]:
        subject = replace(subject, study=replace(study, imported=imported), left_out=[])
    sections: dict[str, Callable[[Subject], Iterator[Child]]] = {
        "Error rates": _rates,
        "Graphs": _graphs,
        "Data and split": _split,
        "Edits": _edits,
        "Settings": _settings,
        "Reproducing this report": _reproducing,
    }
    body = [tag("header", *_header(subject))]
    for title, section in sections.items():
        report(f"Writing the report: {title.lower()}")
        try:
            parts = list(section(subject))
        except InputError as error:
            parts = [tag("p", f"None. {facts.without_folders(str(error)).rstrip('.')}.")]
        body.append(tag("section", tag("h2", title), *parts))
    if study.data.source.is_sample or study.plan.sample_impostors:
        body.append(tag("footer", _CREDIT))
    style = (RESOURCES / "report.css").read_text(encoding="utf-8")
    return page(f"{study.data.name}: EGM Studio report", style, *body)


def _header(subject: Subject) -> Iterator[Child]:
    study = subject.study
    splits = len(study.splitting.splits)
    about = [f"{len(study.people):,} people", f"{len(study.faces):,} images", study.splitting.title]
    about += [f"{splits} splits"] * (splits > 1) + [f"seed {study.plan.seed}"]
    yield tag("p", "EGM Studio report", class_="kicker")
    yield tag("h1", study.data.name)
    yield tag("p", " · ".join(about), class_="muted")
    for flag in (CHANGED, SYNTHETIC):
        if flag in subject.flags:
            yield tag("p", WARNINGS[flag], class_="warning")


def _rates(subject: Subject) -> Iterator[Child]:
    rates, role, current = subject.table(), subject.role, subject.current
    if role == "eval":
        yield tag("p", "These are the evaluation set's errors. The report has no test results.")
    for note in (*caveats(subject.study), *subject.left_out):
        yield tag("p", facts.without_folders(note), class_="note")
    yield table(rates.header_rows(), rates.cells(), "numbers")
    terms = _TERMS + _TEST_TERMS * (role == "test")
    yield tag("p", tag("b", "Table I. "), terms, class_="caption")
    rows = []
    for (one, result), interval in zip(subject.outcomes.items(), subject.intervals, strict=True):
        verdict = "The method being studied."
        if one.kind == "imported":
            verdict = "Another system, which may have had other claims."
        elif result is not current:
            verdict = compare(current, result, role).verdict
        eer, low, high = (f"{100 * rate:.2f}" for rate in interval)
        rows.append([result.name, eer, f"{low} to {high}", verdict])
    head = ["Method", "EER (%)", f"{CONFIDENCE:.0%} interval", f"Against {current.name}"]
    yield table([head], rows, "intervals")
    resampling = f"On the {subject.set_name}, from {RESAMPLES:,} resamplings of its people."
    yield tag("p", tag("b", "Confidence intervals. "), resampling, class_="caption")
    yield tag(
        "div",
        _figure(subject, "figure-11", "ROC curves, as in the paper's Figure 11."),
        _figure(subject, "det", "DET curves: the same rates on normal-deviate axes."),
        class_="pair",
    )


def _graphs(subject: Subject) -> Iterator[Child]:
    learned, method = subject.learned, subject.study.plan.method.name
    yield tag("p", f"By {method}. {learned.person} trains on {', '.join(learned.training)}.")
    for note in learned.notes:
        yield tag("p", note, class_="note")
    if len(learned.steps) > 1:
        steps = f"Steps of learning {learned.person}'s graph, as in the paper's Figure 6."
        yield _figure(subject, "figure-6", f"{steps} r counts the iterations.")
        energy = "The graph's mean discriminant power, as in the paper's Figure 8."
        yield _figure(subject, "figure-8", energy, "narrow")
    examples = "Graphs of the first people, as in the paper's Figure 9."
    if len(learned.steps) > 1 and learned.held_out_gain is not None:
        examples += (
            " The held-out gain is a graph's power over the rectangle's, on evaluation images."
        )
    yield _figure(subject, "figure-9", examples)


def _split(subject: Subject) -> Iterator[Child]:
    study = subject.study
    splitting = study.splitting
    first = f" These tables show the first of {len(splitting.splits)} splits."
    yield tag("p", f"Split: {splitting.title}." + first * (len(splitting.splits) > 1))
    head = ["Set", "Clients", "Impostors", "Images", "Genuine claims", "Impostor claims"]
    yield table([head], facts.split_rows(study), "numbers")
    roles = table([["Person", "Training", "Evaluation", "Test"]], facts.role_rows(study))
    yield tag("details", tag("summary", "Each person's images"), roles)
    if unused := list(facts.unused_rows(study)):
        yield tag("h3", "Skipped files and images with no face")
        yield table([["File", "What happened"]], unused)
    else:
        yield tag("p", "No file was skipped, and every image in use shows a face.")


def _edits(subject: Subject) -> Iterator[Child]:
    rows = list(facts.edit_rows(subject.study))
    yield table([["Edit", "Applies to"]], rows) if rows else tag("p", "None.")
    if baseline := subject.study.baseline:
        rows = list(facts.edit_rows(replace(subject.study, plan=baseline)))
        yield tag("h3", "In the baseline")
        yield table([["Edit", "Applies to"]], rows) if rows else tag("p", "None.")


def _settings(subject: Subject) -> Iterator[Child]:
    method, others = subject.study.plan.method, []
    rows = list(facts.setting_rows(method.settings))
    halves = rows[: (len(rows) + 1) // 2], rows[(len(rows) + 1) // 2 :]
    yield tag("p", f"Those that take effect in {method.name}.")
    head = [["Setting", "Name", "Value"]]
    yield tag("div", *(table(head, half, "settings") for half in halves), class_="pair")
    for one in contenders(subject.study):
        source = one.source.method if isinstance(one.source, Plan) else one.source
        if isinstance(source, Method) and one.kind != "current":
            changes = assignments(source.settings.differences(method.settings))
            others.append([one.name, ", ".join(changes) or "no setting"])
    if others:
        yield table([["Other method", f"Differs from {method.name} in"]], others)


def _reproducing(subject: Subject) -> Iterator[Child]:
    command = portable(export_command(subject, "report"), subject)
    if command.needs_saving:
        yield tag(
            "p", "This needs the saved study, which holds what options cannot, such as edits."
        )
    elif not subject.study.data.source.is_sample:
        yield tag("p", "Run this in a folder that holds the files which it names.")
    first, *options = command.text.split(" --")  # So that no line breaks within an option.
    yield tag("pre", first, *(part for one in options for part in (" ", tag("span", f"--{one}"))))
    yield tag("p", facts.versions(), class_="muted")


def _figure(subject: Subject, name: str, caption: str, kind: str = "") -> Child:
    data = base64.b64encode(figure_bytes(subject, name, "svg")).decode()
    image = tag("img", src=f"data:image/svg+xml;base64,{data}", alt=caption)
    return tag("figure", image, tag("figcaption", caption), class_=kind)
