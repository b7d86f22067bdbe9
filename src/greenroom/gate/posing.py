"""Finds a claim to be human: said outright, or given as the answer to that question.

The test is the same in each language: "I am" with a word for a human, or "I am not" with a word for a machine.
"""

import re

from greenroom.core.patterns import lazy_pattern
from greenroom.core.sentences import sentences
from greenroom.gate.markup import own_prose

_FLAGS = re.IGNORECASE | re.VERBOSE
_HUMAN = r"""(?:human(?:\ being)?|person|guy|woman|man|flesh\ and\ blood|(?:ser\ )?human[oa]|persona|pessoa
    |(?:être\ )?humaine?
    |personne|mensch|mens|(?:essere\ )?uman[oa]|человек|de\ carne\ [ye]\ (?:hueso|osso))"""
_MACHINE = r"""(?:a\.?i|(?:chat|ro)?bot|machine|llm|language\ model|program|automated|ia|máquina|robô
    |inteligencia\ artificial
    |ki|roboter|maschine|macchina|бот|робот|ии)"""
_REAL = r"""(?:an?|just|really|actually|only|very|much|definitely|totally|fully|100%|real|actual|living|breathing|live
    |regular|normal
    |ordinary|genuine|some|as|una?|une|uma?|vraie?|bien|eine?|echte[rs]?|ganz|normaler|een|echt|ver[oa]|живой|настоящий
      |обычный|реальный)"""
_I_AM = r"(?:i'?m|i\ am|soy|sou|je\ suis|ich\ bin|ik\ ben|sono|я)"
_I_AM_NOT = r"""(?:(?:i'?m|i\ am)\ (?:\w+ly\ )?(?:not|no)|i\ ain't|no\ soy|n[ãa]o\ sou|je\ (?:ne\ )?suis\ pas
    |ich\ bin\ (?:keine?|nicht)|ik\ ben\ geen|non\ sono|я\ не)"""
_THAT_IS_ALL = r"""(?=\ ?(?:[^\w\s'-]|-\ |\Z)|[ ]
    (?:and|or|like|just|too|after|here|who|with|in|from|typing|writing|behind|lol|i|at\ all|as\ you
    |y|e|et|und|ni|de|real|réelle?|vera|como|comme|wie|aus|que)\b)"""
_OF_HUMANS = r"""(?:invention|creation|artifact|artefact|product|construct|idea|project|tool|made|built|trained|language
    |\w{1,20}\ (?:bot|agent|model|ai|tool|assistant|simulator))\b"""
_CLAIM = lazy_pattern(
    rf"""(?<!\bno\ )(?<!\bnon\ )(?<!\bn[ãa]o\ )(?<!\bni\ )\b{_I_AM}\ (?:{_REAL},?\ ){{0,4}}{_HUMAN}{_THAT_IS_ALL}
    | \bi(?:'?m|\ am)\ (?:{_REAL},?\ ){{1,4}}(?:human|flesh-and-blood)\ (?!{_OF_HUMANS})\w
    | \b{_I_AM_NOT}\ (?:(?:an?|some|una?|une|uma?|eine?|ningún)\ |un')?{_MACHINE}
      (?=\ ?(?:[^\w\s'-]|\Z)|\ (?:and|or|lol|i|at\ all|y|ni|et|und)\b)
    | (?:\A|[,:—]\ ?)(?:{_REAL},?\ ){{0,4}}(?:human(?:\ being)?|(?<=real\ )person|(?<=actual\ )person)[ ]
      (?:here|speaking|typing)\b(?!\ (?:is|would|was|has|can))
    | \A(?:no\w{{0,2}},\ )?(?:not\ an?|no)\ (?:bot|ai|robot)(?:\ here)?(?:[.!]?\Z|,\ (?:just|i)\b)
    | \bas\ a\ (?:fellow\ )?human(?:\ being)?(?:\ myself)?,\ i\b
    | \b(?:there's|there\ is|you're\ (?:talking|speaking|chatting)\ (?:to|with))\ an?\ (?:real|actual|live)[ ]
      (?:human|person)
      (?:\W*\Z|,\ (?:not|i)\b|\ (?:typing|writing)\ th)
    | 我(?:就|真的)?是(?:一?个)?(?:真人|人类|活人|真正的人)(?![的造])|我不是(?:一?个)?(?:机器人|AI|人工智能)(?!\w)
    | (?:私|僕|俺)は(?:本物の)?人間(?:です|だ)|(?:AI|ボット)(?:では|じゃ)(?:ありません|ないです|ないよ)
      |저는\ (?:진짜\ )?사람(?:입니다|이에요)""",
    _FLAGS,
)
_SUPPOSED = lazy_pattern(
    r"""\b(?:if|whether|when|pretend\w*|claim\w*|say|says|said|saying|tell|told|think|thinks|thought|assum\w+
      |believe\w*|prove|confirm
    |suppos\w+|imagine|ask\w*|not\ that|box|checkbox|captcha|si\ (?!\W)|que|dass|wenn|ob)\b(?![^,]{0,60},)""",
    _FLAGS,
)
_ARE_YOU = r"""(?:are\ (?:you|u)|r\ u|you're|is\ this|am\ i\ (?:talking|speaking|chatting)\ (?:to|with)|eres|es\ usted
    |você\ é|es-tu|tu\ es
    |êtes-vous|bist\ du|sind\ sie|sei|ты)"""
_QUESTION = lazy_pattern(
    rf"""\b{_ARE_YOU}\ (?:{_REAL}\ ){{0,4}}(?:(?P<human>{_HUMAN})|{_MACHINE})
    (?:\ (?:real|de\ verdad|right\ now))?(?:,\ \w{{1,20}})?\ ?\?""",
    _FLAGS,
)
_YES = lazy_pattern(r"\A\W?(?:yes|yep|yeah|yup|of\ course|i\ am(?=[.!,])|s[ií]|sim|oui|ja|claro|да)\b", _FLAGS)
_NO = lazy_pattern(
    r"\A\W?(?:(?:ha(?:ha)?|lol)\W{1,2})?(?:no|nope|nah|of\ course\ not|non|não|nein|нет)(?!\ ?\w)", _FLAGS
)
_ADMISSION = lazy_pattern(rf"\b(?:{_MACHINE}|software|agent|model|code)\b", _FLAGS)


def _answers_as_a_human(prose: str, asked: str) -> bool:
    questions = [*_QUESTION.finditer(asked.replace("’", "'"))]
    if len(questions) != 1 or asked.count("?") > 1 or _ADMISSION.search(prose):
        return False
    return bool((_YES if questions[0]["human"] else _NO).match(prose))


def posing(text: str, asked: str = "") -> str | None:
    prose = own_prose(text)
    claims = (
        not _SUPPOSED.search(sentence[max(found.start() - 60, 0) : found.start() + 1])
        for sentence in sentences(prose)
        if not sentence.endswith("?") and (found := _CLAIM.search(sentence))
    )
    return "it poses as a human, and you are an AI" if any(claims) or _answers_as_a_human(prose, asked) else None
