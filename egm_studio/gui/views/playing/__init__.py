"""What Learn and Match share: their layout, keys, player and choice of photo."""
