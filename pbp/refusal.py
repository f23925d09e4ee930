"""The one user-facing exception. Any other is a bug."""


class Refusal(Exception):
    """Something cannot be done. The message names the cause and how to put it right."""


class ForTheQM(Refusal):
    """No rule does what was asked, but a QM could. If a player mailed it, it is passed on.

    The player is then shown only the `hint`.
    """

    def __init__(self, problem: str = "", hint: str = "") -> None:
        super().__init__(f"{problem} {hint}".strip())
        self.hint = hint


def in_words(problem: Exception) -> str:
    """Any failure as a sentence, since no user sees a traceback."""
    if isinstance(problem, Refusal):
        return str(problem)
    if isinstance(problem, OSError):
        where = f"{problem.filename}: " if problem.filename else ""
        return f"{where}{problem.strerror or problem}."
    return (
        f"pbp has a fault ({type(problem).__name__}: {problem}). "
        "If you have changed a template, check that first; PBP_DEBUG=1 shows where."
    )
