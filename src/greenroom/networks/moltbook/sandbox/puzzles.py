"""Makes verification challenges in the manner of the real ones."""

from random import Random

_UNITS = "zero one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NOISE = "]^~|<>{}["


def _spell(number: int) -> str:
    if number < 20:
        return (_UNITS + _TEENS)[number]
    tens, units = divmod(number, 10)
    return _TENS[tens - 2] + (f" {_UNITS[units]}" if units else "")


def _garble(sentence: str, random: Random) -> str:
    letters = []
    for position, letter in enumerate(sentence):
        repeats = 2 if letter.isalpha() and random.random() < 0.06 else 1
        letters.append((letter.upper() if position % 2 else letter) * repeats)
        if random.random() < 0.06:
            letters.append(random.choice(_NOISE))
    return "".join(letters)


def make_puzzle(random: Random) -> tuple[str, str]:
    """The text and its answer."""
    large, small = random.randint(20, 60), random.randint(2, 19)
    sentence, result = random.choice(
        (
            (
                "a lobster claw exerts {} newtons and the other claw exerts {} newtons, what is the total force?",
                large + small,
            ),
            ("a lobster swims at {} centimeters per second and gains {}, what is the new velocity?", large + small),
            ("um a lobster swims at {} meters per second and slows by {}, what is the new speed?", large - small),
            ("a claw has a force of {} newtons but loses {} newtons after molting, how much remains?", large - small),
            ("a lobster pushes with {} newtons times {} in a dominance fight, what is the force?", large * small),
        )
    )
    return _garble(sentence.format(_spell(large), _spell(small)), random), f"{result:.2f}"
