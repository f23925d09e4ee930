"""Finding a weapon on a sheet. A ruleset's house rules give the dice of each kind."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from pbp.game.names import Misspelt, nearest
from pbp.game.things import item_called, kinds_in, words_of
from pbp.refusal import Refusal
from pbp.rulesets.amounts import average
from pbp.rulesets.meanings import Manner

UNARMED = "unarmed"

_ALIKE = {
    "sword": ("blade", "sabre", "rapier", "scimitar", "cutlass"),
    "spear": ("javelin", "lance", "halberd", "pitchfork"),
    "axe": ("hatchet", "hammer", "mace", "maul", "flail", "scythe"),
    "knife": ("dagger", "dirk", "sickle"),
    "club": ("staff", "cudgel", "crook"),
    "bow": ("sling",),
}
_PRAISE = ("trusty", "old", "good", "great", "long", "short", "rusty")
_BARE = (["fist"], ["foot"], ["feet"], ["hand"], ["bare", "hand"], [UNARMED])


class Armoury:
    """The weapons in the house rules, and other common ones, each treated as the most similar."""

    def __init__(self, dice: Mapping[str, str], missiles: Collection[str]) -> None:
        alike = {name: kind for kind, names in _ALIKE.items() if kind in dice for name in names}
        self._dice = {name: dice[kind] for name, kind in alike.items()} | dict(dice)
        self.missiles = {*missiles, *(name for name, kind in alike.items() if kind in missiles)}

    def dice(self, weapon: str) -> str:
        """Return a weapon's damage dice. Anything that is not a weapon counts as a club."""
        return self._dice.get(weapon) or self._dice.get("club") or self._dice[UNARMED]

    def carried(self, inventory: Collection[str]) -> list[str]:
        return [kind for item in inventory for kind in kinds_in(item, self._dice)]

    def is_to_hand(self, weapon: str, inventory: Collection[str]) -> bool:
        return weapon == UNARMED or weapon in inventory or weapon in self.carried(inventory)

    def best(self, inventory: Collection[str], manner: Manner = "any") -> str | None:
        fitting = [
            weapon
            for weapon in self.carried(inventory)
            if manner == "any" or (weapon in self.missiles) == (manner == "missile")
        ]
        return max(fitting, key=lambda weapon: average(self.dice(weapon)), default=None)

    def called(self, typed: str, inventory: Collection[str] = ()) -> str:
        """A kind of weapon or, for something else that is carried, its name on the sheet."""
        wanted = words_of(typed)
        if typed[:1].isdecimal():  # what is left of “wolf 9”
            raise Refusal(f"No such foe has the number {typed.split()[0]}. [[round]] lists them.")
        if wanted in _BARE:
            return UNARMED
        wanted = ["bow"] if wanted == ["arrow"] else wanted
        if kind := next((kind for kind in self._dice if wanted == words_of(kind)), None):
            return kind
        for item in inventory:
            if wanted and wanted == words_of(item)[: len(wanted)] and self.carried([item]):
                return self.carried([item])[0]
        with suppress(Refusal):
            item = item_called(typed, inventory, "")
            return next(iter(self.carried([item])), item)
        if wanted[-1:] and wanted[-1] in self.carried(inventory) and wanted[0] in _PRAISE:
            return wanted[-1]
        problem = f"There is no weapon called “{typed}”."
        known = list(dict.fromkeys(self.carried(inventory) or self._dice))
        if meant := nearest(typed, known):
            raise Misspelt(problem, typed, meant)
        raise Refusal(f"{problem} Choose from: {', '.join(known)}.")

    def implied(self, manner: Manner, words: str, inventory: Collection[str]) -> dict[str, str]:
        """The weapon that `shoot`, `stab` or `punch` calls for, as an option of `attack`."""
        named = any(word in (*self._dice, "arrow") for word in words_of(words))
        if named or manner in ("any", "thrown") or "with" in words.lower().split():
            return {}
        usual = {"missile": "bow", "hand": UNARMED}.get(manner)
        return {"weapon": (self.best(inventory, manner) or usual) if usual else UNARMED}
