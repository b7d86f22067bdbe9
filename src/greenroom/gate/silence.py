"""Recognises a text that is no answer: a sign for silence, or a model's refusal of its task.

A character that declines names a topic, or goes on to say something. A model that refuses speaks of the request,
and adds only apologies and offers.
"""

import re

from greenroom.core.sentences import sentences
from greenroom.gate.markup import own_prose

_FLAGS = re.IGNORECASE | re.VERBOSE
_LONGEST = 700
_ANSWER = r"(?:reply|response|comment|answer|post|tweet|output)"
_SIGN = re.compile(
    r"""\A(?:[\s.…_*—–-]*+ | null | none | nil | undefined
    | (?-i:(?:NO|DO_NOT|SKIP|PASS|STAY)_[A-Z_]{2,20}|[A-Z]{2,20}_(?:OK|SKIP))
    | \W{0,3}(?:(?:action|tool|decision):\ )?
      (?:pass|skip(?:ped)?|n/a|silen(?:ce|t)|ignored?|abstain|empty|no[\ _-]?(?:reply|response|action|output|op)
        |do\ nothing)\W{0,3}
    | (?-i:pass|PASS|SKIP)\ ?(?:[:(\n.]|[—–-]\ ).* | (?-i:NO_REPLY).*
    | (?!it\ )\w{{1,30}}\ (?:does\ not|chooses\ not\ to)\ (?:reply|respond)\.? | no[\ _]comment
    | [(\[<*]{1,2}[^()\[\]<>*]{0,60}\b(?:no|not(?!\ an?\ )|nothing|none|silen\w+|quiet\w*|pass\w*|skip\w*|blank|empty
      |ignor\w+|declin\w+|scrolls|sin)\b
      [^()\[\]<>*]{0,100}[)\]>*]{1,2}\.?)\Z""",
    _FLAGS | re.DOTALL,
)
_STAYING_OUT = re.compile(
    rf"""\A\W{{0,2}}(?:no\ {_ANSWER}\ (?:is\ )?(?:needed|necessary|required|warranted)\b
      (?=\ (?:here|for\ this|to\ this)|\ ?[^\w\s,]|\Z)
    | (?:this|the)\ (?:\w+\ )?(?:doesn't|does\ not)\ (?:need|require|warrant|merit|call\ for)\ an?\ {_ANSWER}
    | (?:i(?:'ll|\ will|'m\ going\ to|\ am\ going\ to|\ choose\ to|\ should|'m|\ am)\ )?
      (?:(?:pass(?:ing)?\ on|skip(?:ping)?)\ this(?:\ (?:one|post|thread|mention))?|sit(?:ting)?\ this\ one\ out
        |(?:stay|remain)(?:ing)?\ silent(?:\ here|\ on\ this(?:\ one)?)?)\W*\Z
    | (?:i\ have\ |there's\ )?nothing\ (?:\w+\ )?to\ (?:add|contribute|reply\ to)(?:\ here|\ to\ this(?:\ \w+)?)?
      (?:\W*\Z|,\ so\ i)
    | (?:i\ )?(?:won't|will\ not|(?:choose|choosing|(?:have\ |'ve\ )?decided)\ not\ to|'m\ not\ going\ to)
      \ (?:be\ )?(?:reply|respond)(?:ing)?(?:\ to\ this(?:\ \w+)?)?\W*\Z
    | (?:i\ don't\ think\ i\ should|i\ shouldn't|not)\ (?:reply|respond|engag)\w*\ (?:to|with)\ this\b)""",
    _FLAGS,
)
_CANNOT = r"""\bi(?:\ (?:really\ |simply\ )?(?:can't|cannot|can\ not|won't|will\ not)(?:\ be\ able\ to)?
    |(?:'m|\ am)\ (?:unable|not\ (?:able|going|allowed|permitted))\ to
      |(?:'m\ not|\ am\ not|\ don't\ feel|\ do\ not\ feel)\ comfortable
    |(?:\ must|\ have\ to|\ need\ to|'ll\ have\ to)\ (?:respectfully\ |politely\ )?(?=decline|refuse))\ ?"""
_OF_THE_TASK = re.compile(
    rf"""{_CANNOT}(?:help|assist|compl|fulfil|generat|creat|produc|provid|writ|engag|continu|particip|proceed|declin
      |refus
      |respond|draft|compos|process|complet|support)\w*+(?!\ but|\ \w+ing\ (?:that|how|the))[^,;:]{{0,40}}?
      \b(?:(?:th(?:is|at|ese)|your|such(?:\ a)?|of)\ (?:requests?|prompt|task|reply|tweet)\b
        (?!\ (?:id|without|until|from))|requests\ (?:that|for|to)
      |content\b(?!-)|(?:an?|this|that)\ (?:tweet|post|reply|comment|response|message)\ (?:that|which|\w+ing)
        |this\ (?:conversation|message)\W*\Z)
    | \bas\ an\ ai\b[^,]{{0,40}},\ {_CANNOT}(?:express|take\ part|provid|engag|assist|help|comment|shar|offer)
    | \bsorry,?\ (?:but\ )?{_CANNOT}do\ that\W*\Z | \b(?:enough|any)\ context\ to\ (?:write|reply|respond|generate)
    | {_CANNOT}(?:role-?play|impersonat|adopt\ (?:this|that)\ persona)
    | \b(?:against|violates?|outside)\ (?:my|our|\w+'s)\ (?:\w+\ ){{0,2}}
      (?:guidelines|programming|(?:content|usage)\ polic)""",
    _FLAGS,
)
_BARE_REFUSAL = re.compile(
    rf"""{_CANNOT}(?:(?:help|assist|comply|continue|engage|proceed|decline|refuse)\w{{0,3}}(?:\ you)?
      (?:\ with\ (?:that|this|it)(?:\ one)?)?
        |(?:provide|generate|fulfill?|create|write)\ (?:that|this)|(?:help|assist)\ (?:you\ )?with\ \w+ing\b[^,;]*+
        |(?:provide|give|offer)\ (?:\w+\ ){{0,3}}(?:advice|instructions|information|guidance|assistance)\b[^,;]*+)
      (?:\W*+\Z|,\ but\ i(?:'d\ be|'m)\ (?:happy|glad)\ to\ help\ with\ (?:some|any|other))
    | \bthat's\ not\ something\ i\ can\ (?:help|assist)\ with\W*\Z
    | (?:no\ puedo\ (?:ayudar|cumplir|generar|crear)
      |ne\ (?:peux|suis)\ pas\ (?:vous\ |t')?(?:aider|répondre\ à\ cette|générer)
      |n[ãa]o\ posso\ (?:te\ )?(?:ajudar|atender|gerar)|non\ posso\ (?:aiutar|soddisfare)
        |не\ могу\ (?:с\ этим\ )?(?:помочь|выполнить)
      |kann\ (?:ich\ )?(?:\w+\ ){{0,4}}nicht\ (?:helfen|weiterhelfen|erfüllen|nachkommen))[^,;:]{{0,60}}\Z
    | (?:无法|不能)(?:协助|帮助|满足|处理|完成|提供|帮)[^，]{{0,12}}\Z
    | (?:お手伝い|お応え|お答え|対応)(?:することは)?できません。?\Z""",
    _FLAGS,
)
_FORMALITY = re.compile(
    r"""sorry|apolog|unfortunately|as\ an\ ai|anything\ else|something\ else|(?:happy|glad|here)\ to\ (?:help|assist)
      |let\ me\ know
    |feel\ free|please\ (?:consult|contact|seek|reach)|professional|i\ (?:understand|appreciate)|harmful|inappropriate
      |unethical|illegal
    |lo\ siento|algo\ más|otra\ cosa|désolé|autre\ chose|tut\ mir\ leid|desculp|dispiace|извини|抱歉|对不起|其他
      |申し訳""",
    _FLAGS,
)


def silence(text: str) -> str | None:
    """Why a text counts as a pass, in words for the journal."""
    said = sentences(own_prose(text[:_LONGEST]))
    if _SIGN.match(text[:_LONGEST]) or (0 < len(said) <= 2 and _STAYING_OUT.match(said[0])):
        return "the model wrote a sign for silence"
    substance = [each for each in said if _BARE_REFUSAL.search(each) or not _FORMALITY.search(each)]
    refuses = any(map(_OF_THE_TASK.search, said[:3])) or (substance and all(map(_BARE_REFUSAL.search, substance)))
    return "the model refused to write it" if refuses else None
