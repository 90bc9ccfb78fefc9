"""What a study's results mean: a claim explained, a node's evidence, maps and diagnosis."""
