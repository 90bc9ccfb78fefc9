"""The ways of dividing photos into training, evaluation and test sets."""
