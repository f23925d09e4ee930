"""Accepting a post: a submission comes in, and notifications go out."""
