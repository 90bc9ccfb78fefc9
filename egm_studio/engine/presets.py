"""The named methods."""

from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from egm_studio.notebook import table_html


class Presets(dict[str, Settings]):
    """The named methods' `Settings`, by the short names that `Study.using` and `--method` take.

    Examples
    --------
    >>> egm.PRESETS["nmegm"].graph
    'rectangle'
    """

    def __repr__(self) -> str:
        return f"<Presets: {', '.join(self)}>"

    def _repr_html_(self) -> str:
        return table_html({"Preset": name, "Method": DESCRIPTIONS.get(name)} for name in self)


_MDLA = Settings(
    graph="rectangle", element="hemisphere", jet_scaling="raw", thresholds="order-by-person"
)

PRESETS = Presets()
PRESETS |= {
    "nmegm": Settings(graph="rectangle"),
    "e-nmegm": Settings(),
    "nmegm-fd": Settings(graph="rectangle", transform="fd"),
    "e-nmegm-fd": Settings(transform="fd"),
    "nmegm-pca": Settings(graph="rectangle", transform="pca"),
    "e-nmegm-pca": Settings(transform="pca"),
    "mdla": _MDLA,
    "mdla-lda": _MDLA.changed(transform="lda"),
    "eigenfaces": Settings(model="eigenfaces"),
    "fisherfaces": Settings(model="fisherfaces"),
    "robust": Settings(
        jets="gabor",
        gabor_scales=4,
        gabor_wavelength=3.3,
        gabor_step=2,
        gabor_directions=10,
        gabor_width=1.25,
        gabor_root=True,
        patch=2,
        log_image=True,
        local_contrast=1.3,
        jet_scaling="unit-length",
        mirror=True,
        head_turn=30,
        head_tilt=25,
        transform="whitening",
        whitening_ridge=0.15,
        measure="separation",
        own_share=0.3,
        redundancy=30,
        spacing=4,
        max_shift=0,
        max_move=4,
        move_step=2,
        references="best-pose",
        thresholds="z",
    ),
}

# What the window calls them.
TITLES = {
    "nmegm": "Rectangle",
    "e-nmegm": "Learned graph",
    "nmegm-fd": "Rectangle + discriminants",
    "e-nmegm-fd": "Learned + discriminants",
    "nmegm-pca": "Rectangle + PCA",
    "e-nmegm-pca": "Learned + PCA",
    "mdla": "Raw jets",
    "mdla-lda": "Raw jets + discriminants",
    "eigenfaces": "Eigenfaces",
    "fisherfaces": "Fisherfaces",
    "robust": "Robust graph",
}

DESCRIPTIONS = {
    "nmegm": "Rectangular graph (the paper's baseline)",
    "e-nmegm": "Learned graph (the paper's method)",
    "nmegm-fd": "Rectangular graph, discriminant jets (the paper)",
    "e-nmegm-fd": "Learned graph, discriminant jets (the paper)",
    "nmegm-pca": "Rectangular graph, jets reduced by PCA",
    "e-nmegm-pca": "Learned graph, jets reduced by PCA",
    "mdla": "Rectangular graph, raw jets (the MDLA paper)",
    "mdla-lda": "Rectangular graph, PCA then LDA (the MDLA paper)",
    "eigenfaces": "Whole faces by PCA, with no graph",
    "fisherfaces": "Whole faces by LDA, with no graph",
    "robust": "Learned graph, whitened Gabor jets (not from the papers)",
}

TABLE_ONE = ("nmegm", "e-nmegm", "nmegm-fd", "e-nmegm-fd")


def preset(name: str) -> Settings:
    """The settings of a preset, named in any letter case."""
    if (settings := PRESETS.get(name.strip().lower())) is None:
        raise InputError(f"There is no method called {name!r}: choose from {', '.join(PRESETS)}")
    return settings
