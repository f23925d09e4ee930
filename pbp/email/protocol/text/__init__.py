"""Finding the new text in a mail's body."""
