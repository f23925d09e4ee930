"""The house rules that every ruleset has, and the base class of campaign.toml's sections."""

from collections.abc import Callable
from typing import Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from pbp.refusal import Refusal


class Settings(BaseModel):
    """A part of campaign.toml. Each field's description is its comment there."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def checked(read: Callable[[Any], Any], *, before: bool = False) -> Any:
    """Make a pydantic validator from a function that raises `Refusal` for a bad value."""

    def validate(value: Any) -> Any:
        try:
            return read(value)
        except Refusal as refusal:
            raise ValueError(f"is wrong. {str(refusal).removesuffix('.')}") from None

    return BeforeValidator(validate) if before else AfterValidator(validate)


class Reward(Settings):
    dice: int = Field(default=1, ge=0, le=100)
    glory: int = Field(default=0, ge=0, le=100)


class House(Settings):
    """The house rules that every ruleset has. A ruleset's own House extends this."""

    fulfilled: Reward = Field(
        default=Reward(dice=2, glory=1),
        description="The Experience Dice and Glory that a fulfilled belief pays.",
    )
    upheld: Reward = Field(default=Reward(), description="What an upheld belief pays.")
    changed: Reward = Field(default=Reward(), description="What a changed belief pays.")
    abandoned: Reward = Field(default=Reward(), description="What an abandoned belief pays.")
