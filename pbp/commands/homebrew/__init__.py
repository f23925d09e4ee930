"""What a table adds to any game: a sheet's values in dice, saved rolls and random tables."""
