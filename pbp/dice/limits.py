"""How much a command or a post may ask of the dice. Each limit is well above real play."""

MAX_LENGTH = 1_000
"""The most characters in one command, labels included."""
MAX_ROLLS = 100
MAX_DICE = 1_000
"""The most dice in one command, counting the expected rerolls and explosions."""
MAX_ROLLS_IN_A_POST = 500
MAX_DICE_IN_A_POST = 5_000
"""Once a post has reached either, its later rolls are refused, so that its mail stays small."""
MAX_SIDES = 1_000_000
MAX_DIGITS = 9
MAX_TERMS = 100
"""The most numbers, pools and parentheses in one sum."""
MAX_NESTING = 10
MAX_TOTAL = 10**15
"""The largest total. Every total up to it stays exact in SQLite and in JSON."""

MAX_MEAN_THROWS = 20
"""How often one die may be thrown on average, as it is rerolled and explodes."""
MAX_THROWS = 1_000
"""The most times that one die is thrown. Given the mean above, fair dice never get this far."""
