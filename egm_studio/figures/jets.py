"""A face's planes, and two faces' jets at one point."""

from dataclasses import dataclass, field, replace

import numpy as np

from egm_studio.analysis.claim_details import JetFields
from egm_studio.drawing.scene import (
    Axis,
    Bitmap,
    ColourBar,
    ColourScale,
    Heatmap,
    ImagePanel,
    Layer,
    Line,
    Markers,
    Plot,
    Rule,
    Segments,
    circles,
)
from egm_studio.engine.settings import Settings
from egm_studio.figures.claim import Backdrop, figure_text, pair_text

_MOST_MARKERS = 50
_CORNER_NAMES = "upper left", "upper right", "lower left", "lower right"


def _corner_and_filter(settings: Settings, plane: int) -> tuple[int, int]:
    return divmod(plane, settings.jet_length // 4) if settings.patch else (0, plane)


def plane_name(settings: Settings, plane: int) -> str:
    corner, plane = _corner_and_filter(settings, plane)
    return _filter_name(settings, plane) + (f", {_CORNER_NAMES[corner]}" if settings.patch else "")


def _filter_name(settings: Settings, plane: int) -> str:
    if settings.jets == "morphological":
        radius = settings.scales - plane
        kind = "Dilation" if radius > 0 else "Erosion"
        return f"{kind}, σ = {abs(radius)}" if radius else "The photo itself, σ = 0"
    if settings.jets == "gabor":
        scale, direction = divmod(plane, settings.gabor_directions)
        wavelength = 2 * np.pi / settings.gabor_frequencies[scale]
        return f"Waves of {wavelength:.3g} px at {180 * direction / settings.gabor_directions:.0f}°"
    return f"Plane {plane}"


def plane_words(settings: Settings, plane: int) -> str:
    """What one number of a jet is."""
    lead = f"Number {plane + 1} of the jet's {settings.jet_length} is"
    plane = _corner_and_filter(settings, plane)[1]
    if settings.jets == "morphological":
        radius = settings.scales - plane
        if not radius:
            return f"{lead} the grey level at the point itself."
        kind = "a dilation: the brightest" if radius > 0 else "an erosion: the darkest"
        rim = ", with a handicap towards its rim" if settings.element == "hemisphere" else ""
        return f"{lead} {kind} grey in the circle of radius {abs(radius)}{rim}."
    if settings.jets == "gabor":
        waves = _filter_name(settings, plane).lower()
        return f"{lead} the strength, around the circle, of {waves}."
    return f"{lead} read from this plane, within the circle."


def reach_layers(settings: Settings, plane: int, cursor: tuple[int, int]) -> list[Layer]:
    """All the radii that a jet sees at `cursor`, that of `plane` stronger, and any wave crests."""
    radii, crests = np.array([settings.jet_reach]), np.empty((0, 2), complex)
    radius, (corner, plane) = radii[0], _corner_and_filter(settings, plane)
    centre = np.add(cursor, settings.corners[corner])
    if settings.jets == "morphological":
        radii, radius = np.arange(1, settings.scales + 1), abs(settings.scales - plane)
    elif settings.jets == "gabor":
        scale, direction = divmod(plane, settings.gabor_directions)
        radii = settings.gabor_width * np.pi / np.array(settings.gabor_frequencies)
        radius, wavelength = radii[scale], 2 * np.pi / settings.gabor_frequencies[scale]
        along = wavelength * np.arange(-(radius // wavelength), radius // wavelength + 1)
        across = np.outer(np.sqrt(radius**2 - along**2), [-1j, 1j])
        turn = np.exp(1j * np.pi * direction / settings.gabor_directions)
        crests = complex(*centre) + turn * (along[:, None] + across)
    return [
        circles(centre, radii, "muted", width=0.35),
        circles(centre, [radius], "selected", width=1.5),
        Segments(np.stack([crests.real, crests.imag], -1), "selected"),
        Markers(cursor, "selected", size=0.4),
    ]


def plane_axis(settings: Settings) -> Axis:
    """For the values of a jet, drawn at 0, 1, 2 and so on."""
    if settings.patch:
        middles = (np.arange(4) + 0.5) * settings.jet_length / 4
        return Axis("Corner of the patch", ticks=tuple(zip(middles.tolist(), "↖↗↙↘", strict=True)))
    if settings.jets == "morphological":
        scales = settings.scales
        radii = [r for r in range(-scales, scales + 1) if r % -(-scales // 3) == 0]
        ticks = tuple((float(scales + radius), str(abs(radius))) for radius in radii)
        return Axis("← dilate · σ · erode →", ticks=ticks)
    if settings.jets == "gabor":
        ticks = tuple(
            (float(scale * settings.gabor_directions), f"{2 * np.pi / frequency:.3g}")
            for scale, frequency in enumerate(settings.gabor_frequencies)
        )
        return Axis("Wavelength (px), each in all directions", ticks=ticks)
    return Axis("Plane", integer=True)


@dataclass(frozen=True, eq=False)
class JetScene:
    """Made on a worker, as it looks at every jet. A `cursor` is a whole pixel (x, y)."""

    settings: Settings
    backdrops: tuple[Backdrop, Backdrop]
    fields: JetFields
    pictures: list[Bitmap]
    limits: tuple[float, float]
    scale: ColourScale
    _maps: dict[tuple[int, int], Heatmap] = field(default_factory=dict)

    @classmethod
    def of(
        cls, settings: Settings, backdrops: tuple[Backdrop, Backdrop], fields: JetFields
    ) -> "JetScene":
        pictures = [Bitmap(pixels) for pixels in fields.planes]
        limits = float(fields.jets.min()), float(fields.jets.max())
        # Two unrelated jets set the scale: the reference's, and the probe's upside down.
        unrelated = np.linalg.norm(fields.jets[0] - fields.jets[1, ::-1], axis=2)
        scale = ColourScale("cost", (0, float(np.percentile(unrelated, 95)) or 1))
        return cls(settings, backdrops, fields, pictures, limits, scale)

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        """The nearest pixel of the face."""
        height, width = self.fields.jets.shape[1:3]
        return min(max(round(x), 0), width - 1), min(max(round(y), 0), height - 1)

    def planes(self, plane: int, cursor: tuple[int, int]) -> list[ImagePanel]:
        """The jet's radii on the reference as it is, and on one plane of the probe."""
        (reference, probe), reach = self.backdrops, reach_layers(self.settings, plane, cursor)
        return [
            reference.panel(reach, title=f"Reference: {reference.name}"),
            replace(
                probe.panel([], title=f"Probe: {probe.name}"),
                layers=[self.pictures[plane], *reach],
                caption=plane_name(self.settings, plane),
            ),
        ]

    def likeness(self, cursor: tuple[int, int]) -> ImagePanel:
        """Where in the probe the reference's jet would be cheap."""
        if cursor not in self._maps:
            self._maps.clear()
            self._maps[cursor] = Heatmap(self.fields.costs_from(*cursor), self.scale)
        heatmap, (x, y) = self._maps[cursor], cursor
        return ImagePanel(
            [heatmap, Markers(cursor, "selected", shape="ring")],
            window=self.backdrops[1].window,
            title="Cost over the probe",
            caption=f"{figure_text(heatmap.values[y, x])} at {pair_text(np.array(cursor))}",
            colour_bar=ColourBar(self.scale),
        )

    def jets(self, plane: int, cursor: tuple[int, int]) -> Plot:
        reference, probe = self.fields.jets[:, cursor[1], cursor[0]]
        planes = np.arange(len(probe))
        lines = [
            Line(planes, reference, "genuine", marker="circle", label="reference"),
            Line(planes, probe, "selected", dash="dashed", marker="square", label="probe"),
        ]
        if len(planes) > _MOST_MARKERS:
            lines = [replace(line, marker=None, width=0.7) for line in lines]
        return Plot(
            [Rule(plane, dash="dotted"), *lines],
            plane_axis(self.settings),
            Axis("Jet at the cursor", limits=self.limits),
        )
