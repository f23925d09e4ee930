"""Mail going out: it is written, queued and sent."""
