"""What is different when a game lives on a mailing list."""
