"""The mail channel: members' mail becomes posts, and notifications become mail."""
