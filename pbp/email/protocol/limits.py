"""How large a mail may be. Each limit is far above real play."""

MAX_BYTES = 10_000_000
MAX_TEXT = 2_000_000  # characters, quotes included
MAX_LINES = 100_000
MAX_MIME_DEPTH = 20
MAX_MIME_PARTS = 500
MAX_RAW_LINES = 300_000  # attachments included
MAX_FIELD = 4_000  # characters that are read of one header
MAX_PARAMETERS = 20  # that are read of one header, such as Content-Type
MAX_HTML_DEPTH = 500
MAX_HTML_TAGS = 100_000
