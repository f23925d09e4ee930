from pbp.reports.chronicle.sheet_layout import Row, layout, sections

SHEET = """\
Pip
A mouse
Glory: 1

Knacks
- Climbing: 2
- Cheese: she can smell it a mile away
(more to come)
-----
Saves: Physical 12, Mental 15, Evasion 14

Beliefs
Goal: (none yet)"""


def test_a_sheet_is_laid_out_without_its_name_and_beliefs():
    assert layout(sections(SHEET), "Pip") == [
        [Row("text", "A mouse"), Row("field", "1", "Glory")],
        [
            Row("heading", "Knacks"),
            Row("field", "2", "Climbing"),
            Row("item", "Cheese: she can smell it a mile away"),
            Row("text", "(more to come)"),
        ],
        [Row("long field", "Physical 12, Mental 15, Evasion 14", "Saves")],
    ]
