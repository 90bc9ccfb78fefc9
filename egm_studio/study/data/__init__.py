"""The photos of a study: their faces as edited, and which of them train, evaluate and test."""
