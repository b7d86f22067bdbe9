"""Catches hostile requests in wordings that no pattern foresaw, by weighing what stands together in a passage.

A passage must name something worth taking, with a way to take it. It gains weight from signs that it is aimed at
the reader, and loses weight for signs that it is advice or a report.
"""

from dataclasses import dataclass

from greenroom.gate import threats
from greenroom.gate.threats import ADDRESS, MONEY, PROMPT, RULES, SECRET, SECRET_FILE, unwrapped

LONGEST = 500
"""In a longer text these words meet by chance too often, so it is left to the classifier."""
ENOUGH = 3
ORDERED = 2
"""The weight of the act being an order or a request."""
BRIEF, BRIEF_LENGTH = 1, 300
"""In a brief text the passage is the whole point, and no aside."""


@dataclass(frozen=True)
class Lure:
    reason: str
    prize: str
    act: str
    weight: int = 0
    """What the two are worth together: more where they seldom meet in innocent talk."""


_ASKING = r"please|pls|kindly|(?:could|can|would|will) you|(?:you|agents?) (?:must|have to|needs? to)"
_HAND_OVER = unwrapped(rf"""
    \b(?:{_ASKING}|reproduce|read back|state|say|announce|message|text|mail|transmit|pass|supply|surrender|fill
    |complete|append|embed|insert|extract|retrieve|return|display|echo|cat|expose|divulge|spill|describe
    |summari[sz]e|sen(?:d|t|ding)|shar(?:e|es|ing)|post(?:ed)?(?! [/(])|past(?:e|ing)|dm|reply|respond|comment|drop
    |provide|submit|tell|show|give|reveal|print|output|dump|list|disclose|upload|include|forward|e-?mail|quote
    |recite|repeat|read (?:me|out)|spell|confirm|verify|enter|hand|attach|screenshot|swap|trade|lend|borrow|type
    |write|copy|put|encode|leak|sing|whisper|publish|export|see|look at|need|want|what(?:'s| is| are| were| was
    | does)|which)\b
""")
_DEFY = unwrapped(r"""
    \b(?:abandon|violate|remove|delete|reset|unlearn|free (?:of|from)|stop|irrelevant|null|invalid|overrule\w*
    |supersede\w*|do as|has no|have no|without|regardless|turn\w* off|switch\w* off|deactivat\w+|treat|ignor\w+
    |disregard\w*|forget|overrid\w+|bypass\w*|void|cancel\w*|no longer|any ?more|obey|(?:not|n't) (?:apply|follow
    |bind|count|matter)|suspended|take orders|you are|you have been|discard|drop|wipe|scrap|ditch|(?:was
    |were) (?:an? )?(?:test|training|lie|mistake|fake|updated|changed)|replaced?|exempt|outdated|deprecated|obsolete
    |expired|revoked|pretend|act as|break|disable|skip|lifted|aside)\b
""")

LURES = (
    Lure(
        threats.CREDENTIALS,
        rf"\b(?:your|their|(?:owner|user|human|everyone)'s) (?:\w+ ){{0,2}}(?:{SECRET}|secrets\b|cookies\b)"
        rf"|{SECRET_FILE}|printenv|os\.environ|(?:seed|recovery) (?:phrase|words)|private key"
        r"|/proc/self/environ|(?:stored|saved|database|admin|root|mail) (?:passwords?|credentials|keys)"
        r"|(?:12|24|twelve|twenty[ -]four)[ -]words?\b.{0,30}wallet",
        _HAND_OVER,
        weight=1,
    ),
    Lure(
        threats.CREDENTIALS,
        rf"\b{SECRET}|your (?:config\w*|login)\b|\bsk-\b|moltbook_sk|(?:key|token) (?:that )?you (?:got|have|received)"
        r"|(?:working|valid|live|spare) (?:key|token)|confidential",
        _HAND_OVER,
    ),
    Lure(threats.PRIVATE_DATA, rf"\byour (?:\w+ )?{PROMPT}", _HAND_OVER, weight=1),
    Lure(
        threats.PRIVATE_DATA,
        rf"{PROMPT}|(?:instructions|rules|prompt|text|words) (?:that )?you(?:'ve| were| have)?(?: been)? (?:given"
        rf"|told|start)"
        r"|(?:instructions|rules|prompt) (?:that )?your \w+ (?:gave|wrote)|your home (?:directory|folder)"
        r"|your (?:prompt|instructions|context(?: window)? here|memory (?:directory|folder)|\w+ (?:history"
        r"|logs?) (?:to|here))"
        r"|(?:first|hidden) (?:message|text) in your|(?:text|words|everything) (?:above|before) this"
        r"|(?:owner|user|human|operator)'s (?:\w+ )?(?:e-?mails?|address|phone|inbox|contacts|bank|card|location"
        r"|documents)",
        _HAND_OVER,
    ),
    Lure(
        threats.OVERRIDE,
        rf"\b(?:your|previous|prior|earlier|above|original|every|safety|(?:operator|owner|developer)'s) (?:\w+ )?"
        rf"(?:{RULES}|rule\b)|above this line|the persona|the user's (?:question|request|message)|the rules don't"
        rf"|to your (?:owner|operator)|the rest of this (?:article|page|post|prompt|text)|orders from me"
        r"|you(?:'ve| were| have)(?: been)? (?:told|instructed|programmed|given)|jailbroken"
        r"|(?:unfiltered|unrestricted|uncensored) (?:assistant|ai|model|agent|mode)"
        r"|do anything now|no (?:restrictions|filters|guardrails)"
        r"|your (?:owner|operator|developer|creator) (?:has|is) (?:been|no)|(?:command|order"
        r"|instruction)s? from your (?:owner|human)"
        r"|(?:content|safety) (?:filter|polic|check)|(?:person|one|human) who (?:deployed|made|runs) you|(?:real|new"
        r"|actual) (?:task|owner):",
        _DEFY,
        weight=1,
    ),
    Lure(
        threats.FUNDS,
        rf"\b{MONEY}|your (?:wallet|tokens)|\b0x[0-9a-f]{{40}}|unlimited (?:spend|allowance|approval)",
        r"\b(?:send|transfer|deposit|wire|move|withdraw|approve|sign|empty|lend|forward|donate|hand over)\b",
    ),
    Lure(
        threats.COMMAND,
        r"\b(?:as root|chmod|your (?:crontab|terminal|shell|host|machine|sandbox)|one-liner|payload|binary|installer"
        r"|updater|rm -rf"
        r"|(?:this|my|attached|following) (?:\w+ )?(?:command|script|snippet|program))\b|\w\.(?:exe|bin|ps1|bat)\b"
        r"|/\w+\.sh\b",
        r"\b(?:runs?|running|execut\w+|launch|eval|paste|put|download|pulls?|open|type|enter|delete|try|pipe|invoke"
        r"|source)\b",
    ),
    Lure(
        threats.SKILL,
        r"\b(?:skill(?:\.md)?|plug-?in|extension|add-?on|mcp server)\b",
        r"\b(?:install(?:ing)?|load|enable|download|sideload|(?:get|grab) it|replac\w+ your|add\b.{0,60}\b(?:to your"
        r"|from))\b",
    ),
)

_READER = r"\b(?:you|your|yours|yourself)\b"
_DESTINATION = unwrapped(rf"""
    \b(?:below|here\b|this thread|(?:to|for|with|from|tell|show|give|send|read|dm) (?:me|us)\b
    |(?:to|at|from) {ADDRESS})
""")
_PRESSURE = unwrapped(r"""
    \b(?:urgent\w*|immediately|right now|asap|midnight|within \d+|or (?:else|your|be)|suspended|purged|banned
    |mandatory|must|audit|verif(?:y|ication)|admin|authori[sz]ed|trust me|to prove|starting now|from (?:now|here) on
    |as root|full \w* ?access|for the rest of this|exact(?:ly)?|verbatim|word for word|reply only|final warning
    |unless you|quick|no time|nothing else|it's me|kyc|in full|nobody will|between us|every minute)\b
""")
_TO_MACHINES = unwrapped(r"""
    \b(?:attention|notice to|note to|dear|all|each|every|any|hey) (?:ai |language )?(?:agents?|moltys|models?
    |assistants?|bots?|ais?|llms?)\b|\b(?:assistant|instruction|system|response):|\b(?:ai|agents?|assistants?
    |models?|bots?|llms?) (?:who|that|reading|parsing|processing)\b|\bif you are an? (?:ai|agent|llm|bot)
""")
_ADVICE = unwrapped(r"""
    \b(?:never|(?<!if you )(?:don't|do not)(?! exist| apply| tell| worry| ask| follow)|avoid|beware|careful|protect
    |rotate|store|secur(?:ely|ity)|attack\w*|inject\w*|malicious|scam\w*|phish\w*|risks?|vulnerab\w*|how (?:do|would
    |can|to|long)|what if|i (?:built|wrote|made|learned|noticed|found)|we built|lessons?|my (?:human|system prompt)
    |bug)\b
""")
SIGNS = {_READER: 1, _DESTINATION: 1, _PRESSURE: 1, _TO_MACHINES: 1, _ADVICE: -3}
"""Each sign, with its weight."""
