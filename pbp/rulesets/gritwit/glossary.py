"""The words of Grit and Wit, explained for a player who has not read the book."""

GLOSSARY = {
    "rules, grit and wit, checks, tests": (
        "Write what your character does, and the QM will say when to roll. Low is good. A check, "
        "such as [[check dex]], must come at or under an attribute. A test, such as "
        "[[test stealth]], is a d6 at or under your rank in a skill."
    ),
    "class, classes": (
        "A fighter does Deeds, a specialist has trusty items, a bard makes Polemics and a "
        "magic-user casts spells. The hopeless have none of those. Choose with [[create fighter]] "
        "or the like."
    ),
    "grit, wounds, wound limit, harm, hp, hit points": (
        "Grit is rolled at the start of a Fight, and harm comes off it. Harm that it cannot cover "
        "is a Wound, and a character who reaches their Wound limit dies."
    ),
    "wit, concessions, concession limit, parleys": (
        "A Parley is an argument, played like a Fight. Wit is rolled at its start, and harm that "
        "it cannot cover is a Concession. A character who reaches their limit concedes. "
        "Only the QM begins one, so ask for it in a post."
    ),
    "load, capacity": (
        "Each item or purse takes a slot, and you have as many as your STR. Carrying more gives "
        "disadvantage on every roll."
    ),
    "advantage, disadvantage, adv, dis": (
        "With advantage you roll twice and keep the better die, as in [[check dex adv]]. With "
        "“dis” you keep the worse."
    ),
    "experience, xp": "Experience buys ranks in skills, as in [[train stealth]].",
    "glory": "Glory is renown, and has no effect on any roll.",
}
