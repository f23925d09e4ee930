"""The nightly digest."""
