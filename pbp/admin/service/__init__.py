"""Running games unattended, as one background service for all of a user's campaigns."""
