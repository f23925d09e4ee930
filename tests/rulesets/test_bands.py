import pytest

from pbp.rulesets.bands import band, numbered


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("three foot soldiers", "Foot soldier"),
        ("3 men-at-arms", "Man-at-arms"),
        ("elves x3", "Elf"),
    ],
)
def test_a_band_is_named_in_the_singular(text, kind):
    assert band(text) == (kind, 3)


def test_numbering_goes_on_from_those_already_there():
    assert numbered("Wolf", 1, ["Wolfhound"]) == ["Wolf"]
    assert numbered("Wolf", 2, ["Wolf"]) == ["Wolf 2", "Wolf 3"]
    assert numbered("Wolf", 1, ["Wolf 1", "Wolf 2"]) == ["Wolf 3"]
