"""The badge of the Evaluate view."""

from egm_studio.export.material import flagged as flagged
