"""What a run rests on, what breaks it and what cures it. It needs a fold, and no test image."""
