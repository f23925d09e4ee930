"""Reading, proving, composing and carrying mail. Knows nothing of the game."""
