"""The engine's private layout: sixteen images at a time, the images innermost."""
