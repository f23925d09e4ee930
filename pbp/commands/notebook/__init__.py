"""The notebook: what a table writes down so as not to forget it."""
