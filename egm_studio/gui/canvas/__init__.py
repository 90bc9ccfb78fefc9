"""Widgets that draw the scenes of `egm_studio.drawing.scene`."""
