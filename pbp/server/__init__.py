"""Keeping campaigns running, once (`pbp poll`) or until stopped (`pbp serve`)."""
