"""The named methods."""

from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_MDLA = Settings(
    graph="rectangle", element="hemisphere", jet_scaling="raw", thresholds="order-by-person"
)

PRESETS: dict[str, Settings] = {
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
        gabor_width=1,
        gabor_root=True,
        log_image=True,
        jet_scaling="unit-length",
        mirror=True,
        transform="whitening",
        max_shift=0,
        max_move=5,
        move_step=2,
        thresholds="z",
    ),
}

TABLE_ONE = ("nmegm", "e-nmegm", "nmegm-fd", "e-nmegm-fd")


def preset(name: str) -> Settings:
    """The settings of a preset, named in any letter case."""
    if (settings := PRESETS.get(name.strip().lower())) is None:
        raise InputError(f"There is no method called {name!r}: choose from {', '.join(PRESETS)}")
    return settings
