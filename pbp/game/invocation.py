"""A command once it has been parsed, in a form that can be stored and run later."""

from typing import Any, Self

from pydantic import BaseModel, SerializerFunctionWrapHandler, model_serializer, model_validator


class Invocation(BaseModel):
    typed: str
    """The command as its author wrote it, for display."""
    verb: str = ""
    """Empty in a command that schema 0001 stored as text, which is parsed when it runs."""
    arguments: dict[str, str | bool] = {}
    """The words given for each parameter. They are looked up when the command runs."""
    characters: dict[str, str] = {}
    """The key of each character whom those words name, so that a rename changes nothing."""
    actor: str | None = None
    """The key of the character that the command acts for, once that is known."""
    acting_as: str | None = None
    """The words after `as`, which may also name a player, or a foe with no sheet."""
    prefixes: list[str] = []
    overruling: str = ""
    """The QM's reason for an `overrule`."""
    released: bool = False
    """Whether a command that was held for putting private words on a sheet may now run."""

    def for_actor(self, key: str) -> Self:
        return self.model_copy(update={"actor": key})

    def __str__(self) -> str:
        return self.typed

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, stored: Any) -> Any:
        return {"typed": stored} if isinstance(stored, str) else stored

    @model_serializer(mode="wrap")
    def _to_text(self, serialize: SerializerFunctionWrapHandler) -> Any:
        # A command stored as text is saved as text, or reading an old record would change it.
        return serialize(self) if self.verb else self.typed
