"""The words that may stand before any command. The shell reads them before it loads the game."""

PREFIXES = {
    "secret": "Show it only to its author and the QM.",
    "blind": "Show it only to the QM.",
    "overrule": "Pass the limits of the rules, on the record.",
}
HIDING = ("secret", "blind")
