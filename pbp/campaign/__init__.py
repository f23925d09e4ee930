"""A campaign's folder: its settings, its templates, and transactions on its database."""
