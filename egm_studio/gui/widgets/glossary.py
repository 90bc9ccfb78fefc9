"""The one table of terms and symbols. Whatever names one explains it on hover."""

import html
import re
from dataclasses import dataclass
from functools import cached_property

_MOST_IN_A_TIP = 4


@dataclass(frozen=True)
class Term:
    """`forms` is a pattern for other ways to write it. A `symbol` counts only in its own case."""

    name: str
    meaning: str
    symbol: str = ""
    forms: str = ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        words = "|".join(filter(None, [self.forms, f"{re.escape(self.name)}s?"]))
        symbol = f"|{re.escape(self.symbol).replace('_', '_?')}" if self.symbol else ""
        return re.compile(rf"(?<![\w'’])(?:(?i:{words}){symbol})(?![\w'’])")

    @property
    def html(self) -> str:
        symbol = re.sub(r"_(\w+)", r"<sub>\1</sub>", html.escape(self.symbol))
        name = f"{self.name}, {symbol}" if symbol else self.name
        return f"<b>{name}</b>: {html.escape(self.meaning)}"


# fmt: off
GLOSSARY: dict[str, tuple[Term, ...]] = {
    "The problem": (
        Term("Claim", "A photo, and the name of the person that it is said to show."),
        Term("Client", "A person who has training photos, and so a graph of their own."),
        Term("Genuine", "A claim that is true: the photo shows the client."),
        Term("Impostor", "Anyone who claims to be a client, and is someone else. A stranger is "
             "one who is no client at all.", forms="strangers?"),
        Term("Probe", "The photo of a claim, on which the client's graph is matched."),
        Term("Reference", "A training photo of the client, with which the probe is compared."),
        Term("Training set", "The photos that the graphs learn from.", forms="training"),
        Term("Evaluation set", "Photos that no graph learns from. They set the threshold and "
             "guide your choices.", forms="evaluation"),
        Term("Test set", "Photos that shape nothing, kept for one honest measure at the end.",
             forms="test"),
        Term("Split", "Which photos train, which evaluate and which test."),
        Term("Protocol", "The rule that makes a split."),
        Term("Identification", "Asking who a photo shows, among all clients."),
        Term("Rank-1 rate", "How often the right client is the most alike.", forms="rank[- ]1"),
        Term("Cumulative match curve", "How often the right client is among the first few.", "CMC"),
    ),
    "Graphs": (
        Term("Graph", "The places on a face at which two photos are compared."),
        Term("Node", "One place of a graph. It carries a jet."),
        Term("Number of nodes", "How many nodes the graph keeps.", "L"),
        Term("Jet", "A few numbers that describe the face around a node, from near to far."),
        Term("Dilation", "The brightest grey within a radius of the node."),
        Term("Erosion", "The darkest grey within a radius of the node."),
        Term("Radius", "How far a jet looks around its node, in pixels.", "σ", "radii"),
        Term("Rectangle", "The even grid of nodes, the same for everyone. Learning starts from it, "
             "and must beat it."),
        Term("Lattice", "All the places where a node may lie, which are its sites.",
             forms="sites?"),
        Term("Node spacing", "The least distance between two nodes, in pixels.", "Δ"),
        Term("Mask", "A part of the face that no node may see.", forms="masked"),
        Term("Pin", "Keeps a node in the graph, whatever its power.", forms="pinned"),
        Term("Occluder", "Something drawn on photos, such as eyeglasses, to see what it does."),
    ),
    "Matching": (
        Term("Cost", "How unlike two jets are. Matching moves the nodes to where it is least."),
        Term("Distance", "The cost of a whole graph once it is matched. Less is more alike."),
        Term("Translation", "How far the whole graph slides over the probe, in pixels."),
        Term("Node freedom", "How far a node may move on its own, in pixels.", "δ_max"),
        Term("Stiffness", "What it costs to bend the graph by a pixel.", "λ"),
        Term("Annealing", "A search by random moves, which takes fewer risks as it cools."),
        Term("Likeness", "A score from 0 to 100. About 50 is as alike as the nearest impostor in "
             "training. It is not a probability. Files keep the raw score.", forms="scores?"),
        Term("Threshold", "The likeness from which a claim is accepted."),
    ),
    "Learning": (
        Term("Power", "How well a node tells this person from others: by default, the impostors' "
             "mean cost there over the person's own. More is better.", "p", "p[123]"),
        Term("Graph power", "The mean power of a graph's nodes, which learning raises.", "E_g"),
        Term("Expand", "Try new nodes around the strongest ones.", forms="expan(?:ded|sions?)"),
        Term("Erase", "Keep the strongest nodes, and drop the rest.", forms="erased"),
        Term("Iteration", "One round of expanding and erasing."),
        Term("Tolerance", "Learning stops when the graph's power gains no more than this.", "τ"),
        Term("Lattice optimum", "The strongest sites of the whole face: the best that learning "
             "could find.", forms="optimum"),
        Term("Overfitting", "Learning what is true of the training photos only, so that other "
             "photos fare worse.", forms="overfit(?:s|ted)?"),
        Term("Reliance", "How much of a decision rests on one part of the face."),
        Term("Evaluation gain", "The graph's power over the rectangle's, on evaluation photos. It "
             "rates single nodes, and does not say whether errors fall.", forms="gain"),
        Term("Fragility", "How readily changes to a person's photos make their graph fail, from 0 "
             "to 1.", forms="fragile"),
        Term("Stress", "A change to photos, such as other hair or light, that tests a graph.",
             forms="stresses"),
        Term("Remedy", "A change of method that is tried against a fault.", forms="remedies"),
        Term("Stability", "How often a place is chosen when the training photos change."),
    ),
    "Errors": (
        Term("False accept", "An impostor who is let in. The rate is their share of all impostor "
             "claims.", "FAR", "false acceptance|FA"),
        Term("False reject", "A client who is turned away. The rate is their share of all genuine "
             "claims.", "FRR", "false rejection|FR"),
        Term("Equal error rate", "The error where the threshold makes false accepts and false "
             "rejects equally common. Less is better.", "EER"),
        Term("Total error rate", "The rates of false accepts and false rejects, added.", "TER"),
        Term("Error curve", "False rejects against false accepts, at every threshold. Nearer the "
             "corner is better.", "ROC"),
        Term("Detection error trade-off", "The error curve, with small rates spread out.", "DET"),
        Term("Verification rate", "The share of genuine claims that are accepted."),
        Term("Interval", "Where the error would likely lie with other people of the same kind. "
             "It holds it 95 times in 100."),
    ),
    "Methods": (
        Term("Run", "A method with its own edits and results. It keeps its colour in every plot."),
        Term("Preset", "A named method to start from."),
        Term("Sweep", "One setting tried at several values."),
        Term("Seed", "Fixes every random draw, so that results can be repeated."),
        Term("Elastic graph matching", "Comparing faces by a graph that may slide and bend. NMEGM "
             "is the paper's rectangle, and E-NMEGM its learned graph.", "EGM", "(?:e-)?nmegm"),
        Term("Discriminants", "Mixtures of a jet's numbers that best tell one client from others.",
             "Ψ", "fd|lda"),
        Term("Principal components", "The few directions in which the data vary most.", "PCA"),
        Term("Gabor jet", "A jet of the strengths of stripes, at several sizes and angles.",
             forms="gabor"),
        Term("Whitening", "Discounting the ways in which one person's photos differ anyway."),
        Term("Eigenfaces", "Comparing whole faces by their principal components, with no graph."),
        Term("Fisherfaces", "Comparing whole faces by discriminants, with no graph."),
        Term("Virtual sample", "A mirrored, turned or relit copy of a training photo."),
    ),
}
# fmt: on


def terms_in(text: str) -> list[Term]:
    """The terms that `text` names, symbols first. "Graph power" does not also name "Graph"."""
    found = [
        (match.span(), term)
        for terms in GLOSSARY.values()
        for term in terms
        for match in term.pattern.finditer(text)
    ]
    spans = {span for span, _ in found}
    whole = [
        (not term.symbol, span, term)
        for span, term in found
        if not any(a <= span[0] and span[1] <= b for a, b in spans - {span})
    ]
    return list(dict.fromkeys(term for *_, term in sorted(whole, key=lambda one: one[:2])))


def explained(text: str, tip: str = "") -> str:
    """A tooltip: the plain text `tip`, then the meaning of the terms in `text`."""
    parts = [html.escape(tip).replace("\n", "<br>")] if tip else []
    parts += [term.html for term in terms_in(text)[:_MOST_IN_A_TIP]]
    return "".join(f"<p>{part}</p>" for part in parts)
