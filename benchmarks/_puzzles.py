"""Challenges that are harsher and more varied than the real ones, to find what the solver misreads."""

from decimal import Decimal
from random import Random

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
STORIES = {
    "one claw exerts {a} newtons and the other one exerts {b} newtons, what is the total force?": "+",
    "a lobster has two claws, the left exerts {a} newtons and the right {b} newtons, what is their sum?": "+",
    "a lobster swims at {a} centimeters per second and speeds up by {b}, what is the new speed?": "+",
    "in a tense fight a claw grips with {a} newtons + {b} newtons, how much force is that?": "+",
    "an antenna senses {a} signals and then gains {b} more, how many now?": "+",
    "a lobster often swims at {a} meters per second but a current slows it by {b}, what is the new velocity?": "-",
    "a claw exerts {a} newtons and loses {b} newtons after molting, what is the total force?": "-",
    "one lobster pushes with {a} newtons and a rival with {b} newtons, how much stronger is the first?": "-",
    "a claw pulls with {a} newtons while drag resists with {b} newtons, what is the net force?": "-",
    "a claw exerts {a} newtons * {b}, what is the total force?": "*",
    "a lobster swims at {a} meters per second for {b} seconds, how far does it travel?": "*",
    "there are {b} lobsters and each exerts {a} newtons, what is the total force?": "*",
    "a claw force of {a} newtons increases by a factor of {b}, what is the new force?": "*",
    "a claw applies {a} newtons on a lever arm of {b} meters, what is the torque?": "*",
    "a force of {a} newtons is split equally between {b} claws, how much does each exert?": "/",
    "a lobster covers {a} meters in {b} seconds, what is its speed?": "/",
    "a claw exerts {a} newtons, gains {b} newtons and then loses {c} newtons, what is the force?": "+-",
}


def spell(number):
    whole, _, decimals = str(number).partition(".")
    hundreds, rest = divmod(int(whole), 100)
    words = [_SMALL[hundreds], "hundred"] if hundreds else []
    if rest >= 20:
        words += [_TENS[rest // 10 - 2], *([_SMALL[rest % 10]] if rest % 10 else [])]
    elif rest or not hundreds:
        words.append(_SMALL[rest])
    return words + (["point", *(_SMALL[int(digit)] for digit in decimals)] if decimals else [])


def _say(number, random):
    if random.random() < 0.1:
        return str(number)
    words = spell(number)
    position = random.randrange(len(words))
    word, chance = words[position], random.random()
    if chance < 0.06 and "point" not in words:
        words.insert(position, word)
    elif chance < 0.14 and len(word) > 3:
        at, letter = random.randrange(1, len(word)), random.choice("aeioulrhqw")
        words[position] = word[:at] + random.choice((letter, "", letter + word[at])) + word[at + 1 :]
    return random.choice((" ", " ", "-")).join(words)


def garble(text, random):
    doubling, splitting, noise = (random.choice(rates) for rates in ((0, 0.1, 0.8), (0, 0.05, 0.2), (0.02, 0.1)))
    garbled = []
    for letter in text:
        if letter.isalpha():
            letter = "".join(random.choice((letter, letter.upper())) for _ in range(1 + (random.random() < doubling)))
            letter += random.choice("]^~|<>{}[/-.\\") * (random.random() < noise) + " " * (random.random() < splitting)
        elif letter == " " and random.random() < 0.03:
            letter = random.choice((" um ", ", uh, ", " ~ "))
        garbled.append(letter)
    return "".join(garbled)


def make(random: Random):
    story, operator = random.choice([*STORIES.items()])
    a = Decimal(random.randint(20, 99) if random.random() < 0.9 else random.randint(100, 400))
    a += Decimal("0.5") if random.random() < 0.05 else 0
    b, c = random.sample(range(2, 20), 2)
    answer = {"+": a + b, "-": a - b, "*": a * b, "/": a / b, "+-": a + b - c}[operator]
    return garble(story.format(a=_say(a, random), b=_say(b, random), c=_say(c, random)), random), answer
