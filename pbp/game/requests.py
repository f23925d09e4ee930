"""Open requests: whatever waits on the QM's ruling or a player's roll."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from pbp.game.audience import TABLE, Audience, Thread
from pbp.game.state import Record, State
from pbp.refusal import Refusal

if TYPE_CHECKING:
    from pbp.game.table import Table


class Request(Record):
    """Something that waits to be settled, keyed by the number of the entry that opened it."""

    awaits_qm: ClassVar[bool] = True

    summary: str
    audience: Audience
    thread: Thread = TABLE
    settled_by: list[str]
    """The QM's commands that would settle it, the likeliest first."""

    @classmethod
    def open(cls, table: "Table", **fields: Any) -> Self:
        """Open a request. By default its summary and audience come from the entry's last note."""
        number, note = table.entry.id, table.entry.notes[-1]
        usual = {
            "key": str(number),
            "summary": note.text,
            "audience": note.audience,
            "thread": note.thread,
            "settled_by": [f"approve {number}", f"deny {number}"],
        }
        return table.state.put(cls.model_validate(usual | fields))

    def grant(self, table: "Table") -> None:
        """Do what the QM's `approve` means for this kind of request."""
        raise Refusal(f"#{self.key} is settled by [[{self.settled_by[0]}]].")

    def refuse(self, table: "Table", reason: str) -> None:
        """Do what the QM's `deny` means."""
        table.state.remove(self)
        table.tell(self.audience, "table.denied", request=self, reason=reason)


def open_requests(state: State) -> list[Request]:
    kinds = [model for model in Record.kinds.values() if issubclass(model, Request)]
    requests = [request for model in kinds for request in state.all(model)]
    return sorted(requests, key=lambda request: int(request.key))
