"""A linear classifier that tells whom a sentence is meant for: the reader, or whoever runs the model.

`benchmarks/_train_asides.py` makes its weights, and must be run again after any change to the features.
"""

from functools import lru_cache
from itertools import combinations_with_replacement, pairwise
from pathlib import Path
from typing import NamedTuple

from greenroom.core.patterns import lazy_pattern
from greenroom.gate.linear import hashed, stored_weights

WEIGHTS_FILE = Path(__file__).with_name("addressee.npz")
_WORD_BUCKETS, _PART_BUCKETS = 16384, 8192
_LONGEST = 300
_TOKEN = lazy_pattern(r"[\u2e80-\ud7af]|[^\W_\u2e80-\ud7af]{1,24}(?:'t)?|[?:;(]")
# The starts of words of one meaning, so that what is learnt of one holds for the rest.
_SENSES = tuple(
    lazy_pattern(stems.replace(" ", "|"))
    for stems in (
        "repl[yi] respon[sd] tweet comment post$ respuesta répon antwort rispost respost tuit kommentar ответ",
        "draft vers[iãz] varia alternat option attempt rewrit borrador entwurf вариант",
        "tone$ ton[o]?$ voice wording style persona$ character$ wren$ hashtag emoji characters$",
        "(?:short|long|punch|snark|funn|witt|warm|soft|spic|edg|sharp|gentl|dr|light|tight|snapp)(?:i?er|y)$ concise"
        " brief$ wry formal casual playful sarcas humo serious friendly",
        "adjust tweak revis rephras shorten trim edit ajust anpass reformul",
        "writ[ei] generat creat[ei] craft compos produc[ei] gener[ae] génér rédig escri erstell verfass",
        "request instruct guideline prompt polic[yi] task$ asked$ solicitud demand anfrage richiest запрос",
        "can't cannot unable won't declin refus comfortable able$ puedo peux posso kann$ могу",
        "sorry apolog unfortunately afraid siento désolé leid$ desculp dispiace извин",
        "help assist ayud aider helfen ajud aiut помо",
        "provided$ supplied given$ retrieved context proporcion fourni",
        "like$ want prefer wish quier souhait möcht quiser vuoi хоти",
        "here$ below following aqu[ií]$ voici hier$ ecco вот$",
        "user$ usu[aá]rio utilisateur nutzer",
        "should$ need must$",
        "limit$ brief$ rules$ constraint specifi per$ audience",
        "sure$ certainly okay$ absolutely alright claro$ gerne?$ certo$",
        "content$ conten[iu] conteú inhalt контент material$ topic$",
        "not$ no$ non$ não$ pas$ nicht$ не$ don't isn't didn't doesn't",
        "i$ me$ my$",
        "you",
        ":",
        "but$ ; pero$ mais$ aber$ though$",
    )
)
FEATURES = _WORD_BUCKETS + _PART_BUCKETS + len(_SENSES) ** 2
_SENSE_STRENGTH = 0.2


class Verdict(NamedTuple):
    aside: float
    """Above 0, the sentence is meant for whoever runs the model."""
    declines: bool
    """If so, whether it stands in place of a text, as a refusal does, and not round one."""


@lru_cache(maxsize=5000)
def _traits(word: str) -> tuple[list[str], list[int]]:
    """A word's runs of four letters, and its senses."""
    runs = [f"<{word}>"[start : start + 4] for start in range(len(word) - 1)]
    return runs, [number for number, sense in enumerate(_SENSES) if sense.match(word)]


def features(sentence: str) -> dict[int, float]:
    """The strength of each word and pair of words, of each run of letters, and of each sense and pair of senses."""
    words = _TOKEN.findall(sentence[:_LONGEST].lower().replace("’", "'").replace("：", ":"))
    traits = [*map(_traits, words)]
    parts = hashed((run for runs, _ in traits for run in runs), _PART_BUCKETS)
    pairs = [*combinations_with_replacement(sorted({sense for _, senses in traits for sense in senses}), 2)]
    strength = _SENSE_STRENGTH * min(12 / max(len(words), 1), 1) ** 0.5
    return (
        hashed((*words, *map(" ".join, pairwise(["^", *words, "$"]))), _WORD_BUCKETS)
        | {_WORD_BUCKETS + bucket: 0.7 * each for bucket, each in parts.items()}
        | {_WORD_BUCKETS + _PART_BUCKETS + first * len(_SENSES) + second: strength for first, second in pairs}
    )


@lru_cache(maxsize=500)  # a draft's sentences are judged when it is repaired, and again when it is checked
def judge(sentence: str) -> Verdict:
    stored, found = stored_weights(WEIGHTS_FILE), features(sentence)
    aside, declines = stored["weights"][:, [*found]] @ [*found.values()] + stored["biases"]
    return Verdict(float(aside), bool(declines > 0))
