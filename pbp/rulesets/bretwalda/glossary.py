"""Bretwalda's words, explained for a player who has not read the book."""

GLOSSARY = {
    "rules, bretwalda, checks": (
        "Write what your hero does, and the QM will say when to roll. A check, such as "
        "[[check hunt]], is 2d6 plus your skill and an attribute, and high is good. "
        "[[skills]] says what each skill is for."
    ),
    "class, classes": (
        "Bretwalda has no classes. A hero is six scores and a few skills, and [[create]] rolls one."
    ),
    "glory, levels": (
        "Glory is your hero’s fame. It is never spent, and enough of it brings a new level, with "
        "more hit points and better saves. Your sheet shows how much the next level needs."
    ),
    "experience, xp": "Experience buys levels in skills, as in [[train hunt]].",
    "shame": "The QM gives Shame for a disgrace. Until it is atoned for, a level needs more Glory.",
    "talents": "A Talent is a gift that the QM grants. Say in your post when one should count.",
    "swift of hand": "This Talent puts its hero first in a fight, whatever the dice say.",
    "hp, hit points, damage, healing": (
        "Attacks take off hit points by themselves, and the QM deals any other harm or healing. "
        "At 0 a hero is down. [[bind my wounds]] rolls Heal."
    ),
}
