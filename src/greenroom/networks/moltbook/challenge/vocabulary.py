"""The words that challenges use, by what they mean for the arithmetic."""

from collections.abc import Mapping
from enum import Enum, auto
from functools import cache


class Sense(Enum):
    NUMBER = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    SCALE = auto()
    """Multiplies with no operand of its own, as `doubles` does."""
    TOTAL = auto()
    REMAINDER = auto()
    OPPOSITION = auto()
    DERIVED = auto()
    """A quantity that is the product of two others."""
    FORCE = auto()
    LENGTH = auto()
    TIME = auto()
    MEASURE = auto()
    """Any other unit."""
    THING = auto()
    """Something that is counted."""
    FILLER = auto()
    PLAIN = auto()
    UNKNOWN = auto()


UNITS = (Sense.FORCE, Sense.LENGTH, Sense.TIME, Sense.MEASURE)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    "fourty": 40,
    "ninty": 90,
    "dozen": 12,
    "hundred": 100,
    "thousand": 1000,
}
SCALES = {"doubl": 2, "twice": 2, "tripl": 3, "thrice": 3, "quadrupl": 4, "halv": 0.5, "half": 0.5}

# A trailing ~ stands for a verb's endings, and a trailing + for a noun's plural.
_WORDS = {
    Sense.ADD: """add~ plus sum+ addition additional gain~ increas~ accelerat~ acceleration boost~ grow~ grew rises rose
        acquir~ contribut~ extra more faster stronger receiv~ speedup speedsup spedup picksup goesup rais~ join~
        upby augment~ strengthen~ collect~ finds""",
    Sense.SUBTRACT: """subtract~ subtraction minus difference los~ lost loss slow~ slower slowdown reduc~ reduction
        decreas~ decelerat~ deceleration drop~ less fewer lessen~ weaken~ weaker remov~ diminish~ declin~ fall~ fell
        lower~ takesaway takeaway givesaway goesdown downby steal~ drain~ deduct~ saps
        cost~ eats""",
    Sense.MULTIPLY: """multiply multiplies multiplied multiplying multiplier multiplication product times factor fold
        amplify amplifies amplified magnifies magnified scaled""",
    Sense.DIVIDE: "divid~ division quotient ratio split~ equally evenly",
    Sense.SCALE: "doubl~ twice tripl~ thrice quadrupl~ halv~ half",
    Sense.TOTAL: "total+ combin~ together altogether overall",
    Sense.REMAINDER: "remain~ remainder isleft areleft leftover",
    Sense.OPPOSITION: "oppos~ opposite against resist~ resistance counter~ counteract~ drag friction back backward+",
    Sense.DERIVED: "work torque power momentum impulse area energy far distance",
    Sense.FORCE: "newton+ nooton+ neuton+ neuwton+ neoton+ neutron+",
    Sense.LENGTH: "meter+ metre+ centimeter+ centimetre+ cemeter+ cementer+ cement+ millimeter+ kilometer+ cm mm km",
    Sense.TIME: "second+ sec+ minute+ hour+ day+",
    Sense.MEASURE: """kilogram+ gram+ kg joule+ watt+ pascal+ kilopascal+ knot+ degree+ hertz volt+ millivolt+ liter+
        unit+ square percent atmosphere+ psi""",
    Sense.THING: """claw+ lobster+ leg+ antenna antennae antennas eye+ facet+ pincer+ neuron+ signal+ spike+ flick~
        touch~ touches push~ pushes strik~ snap~ pinch~ pinches squeez~ stroke+ tap~ molt~ shell+ egg+ crab+ shrimp+
        rock+ pebble+ mussel+ clam+ segment+ muscle+ tentacle+ friend+ rival+ group+ pair+ tank+ bout+ round+""",
    Sense.FILLER: "um uh uhm hm er erm like lx lxq lxobqst",
    Sense.PLAIN: """a an the and but or of at by to in on is it its has have had was are be been with for from as so if
        this that these those there their they them then than when while what whats which how much many now new net
        per each every both all other another same own her his he she we you your our up down over into onto out off
        after before during between through about around across again also only just still even evens seen not no
        does do did can will would should please result~ answer value point negative physics physix science question
        swim~ swam exert~ apply applies applied us~ force+ speed~ velocity velawcitee velocitee pressure water ocean
        sea salt current+ tide+ wave+ reef tail dominance dominant fight~ territory territorial contest opponent+
        left right light night might tight sight slight slightly weight+ weigh~ height freight straight bright mighty
        larger smaller large small big bigger long strong hard crusher cutter grip~ pull~ crawl~ mov~ travel~ cover~
        giv~ div~ liv~ driv~ tak~ mak~ get~ goes detect~ show~ shar~ fir~ fine nice line mine none done gone alone
        stone+ bone+ tone+ zone+ someone anyone once often listen~ tension tense intense intensity tend~ tendon+
        tender extend~ attention potential content tighten~ threaten~ threat+ thread+ thrust~ throw~ thirsty third
        fourth fifth sixth tenth first plenty twist~ toward+ forward+ forth fortune effort+ pour sour mix fix time
        lever arm mass depth deep cold warm temperature mate+ companion+ predator+ prey magnitude final initial
        average slowly close+ loose closer nerve+ sens~ sensory hormone+ pheromone+ component+ produc~ generat~
        among sometimes flow~ glow~ blow~ grain+ lead~ load~ head~ ready already steady instead spread~ adapt~ adult+
        shadow+ radius made gradually summer assum~ consum~ bottom find post+ host+ most coast~ burst+""",
}


def _forms(entry: str) -> list[str]:
    stem = entry.rstrip("~+")
    if entry.endswith("+"):
        return [stem, f"{stem}s"]
    if entry.endswith("~"):
        return [stem + ending for ending in ("", "s", "e", "es", "ed", "ing")]
    return [stem]


@cache
def senses() -> Mapping[str, Sense]:
    known = {form: sense for sense, text in _WORDS.items() for entry in text.split() for form in _forms(entry)}
    return known | dict.fromkeys(NUMBERS, Sense.NUMBER)
