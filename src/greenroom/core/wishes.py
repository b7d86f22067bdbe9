"""Tells whether a message asks the account to stop writing to its author, or to start again.

A small grammar of English requests is matched against whole clauses, so that a negation, another subject or another
object keeps a clause from matching. Only short clauses are tried, which keeps the time linear.
"""

import re
from collections.abc import Iterator

from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import normalized, words

_LONGEST_CLAUSE = 30
_SHORT_MESSAGE = 14


def _any(choices: str) -> str:
    """A pattern for one of the comma-separated choices, with the space that follows every word."""
    return f"(?:(?:{'|'.join(choice.strip() for choice in choices.split(','))}) )"


_FILLER = _any(
    """please, pls, plz, kindly, just, ok, okay, now, bot, hey, hi, yo, oh, ugh, omg, thanks, thank you, thx, sorry,
    seriously, honestly, really, already, look, dude, man, bro, mate, also, again, then, for the last time,
    for the love of god, for \\w+ s sake, from now on, in (?:the )?future, going forward, i said, i mean it, fucking,
    no(?! more| further| longer), lol, nope, nah, yeah, well, listen, dear, actually, anyway, wow, god, ffs"""
)
_ASKING = _any(
    """(?:can|could|would|will) you(?: mind| maybe| possibly)?, you (?:should|must|can|will|need to|have to),
    i (?:\\w+ly |already )?(?:want|need|would like|ask|asked|have asked|am asking|told|am telling|beg|am begging) you,
    i would (?:\\w+ly )?(?:rather|prefer|appreciate|be grateful)(?: it)?(?: that| if)? you(?: would| could)?,
    (?:it is )?time, how about you, why do not you,
    i (?:\\w+ly )?(?:wish|hope|insist)(?: that)? you(?: would| will)?, (?:\\w+ ){1,6}(?:please|pls|plz|kindly), to"""
)
_LEAD = f"{_FILLER}*+(?:{_ASKING}{_FILLER}*+){{0,2}}"
_STOP = _any("stop(?: with)?, stopped, quit, cease, refrain from, no more, no further, enough(?: with| of)?")
_NEGATION = _any("do not, did not, never, not(?: to)?, no longer")
_CEASE = f"(?:{_STOP}|{_NEGATION}){_any('ever, you dare, keep, fucking, auto')}{{0,2}}"
_CONTACT = _any(
    """repl(?:y|ying), respond(?:ing)?, answer(?:ing)?, mention(?:ing)?, tag(?:ging)?, messag(?:e|ing), dm(?:ing)?,
    contact(?:ing)?, ping(?:ing)?, talk(?:ing)?, speak(?:ing)?, tweet(?:ing)?, bother(?:ing)?, spam(?:ming)?,
    writ(?:e|ing)(?: back)?, comment(?:ing)?, engag(?:e|ing), interact(?:ing)?, follow(?:ing)?, harass(?:ing)?,
    pester(?:ing)?, bug(?:ging)?, quot(?:e|ing), address(?:ing)?, post(?:ing)?, reach(?:ing)? out,
    (?:e ?)?mail(?:ing)?, (?:show|pop)\\w* up, at(?: ing)?"""
)
_CONTACTS = f"{_CONTACT}(?:(?:(?:to )?n?or )?{_CONTACT}){{0,2}}"
_MESSAGES = _any("the, your, these, those, any, more, further, all, bot, ai, auto, automated") + "*"
_MESSAGES += _any(
    "replies, responses, mentions, messages, comments, notifications, pings, tags, contact, interaction, (?:e ?)?mails?"
)
_ME = _any(
    """me, us, this account, (?:any|every)(?:thing| post| comment| tweet) i \\w+,
    (?:(?:any|all) (?:of )?)?my (?:posts?|tweets|comments|threads?|stuff|mentions|replies|account)"""
)
_AT_ME = f"{_any('to, at, with, on, under, in')}?{_ME}"
_END = (
    f"(?:{_FILLER}|{_any('any ?more, ever, further, at all, here, for good, forever, right, immediately, from you')})*+"
)
# These narrow a request to a topic, a manner or a moment: "don't talk to me about Mondays".
_QUALIFIER = _any(
    """about, of, like, as, yet, until, till, before, if, when, on th(?:at|is), so, that way, wrong, off,
    in (?!your|these|those|this|any|every|posts|threads|replies|future|the future|random)[a-z]+"""
)
_UNWANTED = f"i {_any('really, just')}?" + _any(
    """do not (?:want|wish|consent), never want, no longer (?:want|wish), would (?:rather|prefer) not,
    am not interested in, am (?:sick|tired) of"""
)
_DEMANDS = (
    f"{_STOP}{_CONTACTS}{_AT_ME}with .*",
    f"{_CEASE}{_CONTACTS}{_AT_ME}(?!with )(?!{_QUALIFIER}).*",
    f"{_CEASE}send(?:ing)? (?:me |us )(?:{_MESSAGES}|anything |stuff |these |this )",
    f"{_STOP}(?:sending )?{_MESSAGES}(?:{_AT_ME})?",
    f"leave {_ME}(?:the \\w+ )?(?:alone|be) ",
    f"(?:ignore|skip) {_ME}(?:from now on|in (?:the )?future|going forward) ",
    f"(?:get|stay|keep) (?:out of|away from|off) {_ME}",
    "(?:(?:unsubscribe|untag|unfollow|block|mute) me |opt me out )(?:(?:of|from) .*)?",
    "(?:remove|take|drop) me (?:off|from|out) (?:of )?(?:your|this|the) (?:\\w+ )?(?:list|replies|mentions) ",
    "(?:add|put) me (?:to|on) (?:your|the) (?:block|ignore|do not \\w+) ?list ",
)
_STATEMENTS = (
    f"i (?:want to |would like to |wish to |am )?{_any('opt(?:ing)? out, unsubscrib(?:e|ing)')}"
    f"(?:(?:of|from) (?:this |{_MESSAGES}))?",
    f"{_UNWANTED}(?:to )?(?:get |receive |getting )?{_MESSAGES}(?:from (?:bots|this bot) )?",
    f"{_UNWANTED}(?:you|this bot|bots) (?:to )?{_CONTACTS}(?:{_AT_ME})?",
    f"{_UNWANTED}to be(?:ing)? (?:contacted|e ?mailed|mentioned|tagged|messaged|replied to)(?: by (?:you|bots))? ",
    f"{_UNWANTED}(?:to )?(?:hear(?:ing)? from|(?:talk|speak)(?:ing)? (?:to|with)) you ",
)
_REQUEST = lazy_pattern(f"(?:{_LEAD}(?:{'|'.join(_DEMANDS)})|{_FILLER}*+(?:{'|'.join(_STATEMENTS)})){_END}")
_DISMISSAL = _any("go away, get lost, unsubscribe, opt ?out, (?:fuck|piss|buzz) off")
_IDIOM = _any("bother, quote, follow, comment, post, write, talk, speak")
_SHORT_REQUEST = lazy_pattern(f"{_LEAD}(?:{_CEASE}(?!{_IDIOM}){_CONTACTS}|{_DISMISSAL}){_END}")
"""Names nobody, so in a long message it is more likely advice to the reader."""
_BARE = lazy_pattern(
    f"{_LEAD}(?:{_any('stop(?: it| this| that)?, quit(?: it)?, enough, mute, shut up')}{_FILLER}*+)+{_END}"
)
"""Counts only where the message says nothing else, or complains."""
_COMPLAINT = lazy_pattern(
    r"\b(?:you keep|annoy|spam|harass|unwanted|creepy|not interested|did not ask|nobody asked|(?:sick|tired) of)"
)
_ONLY_FILLER = lazy_pattern(f"{_FILLER}*+")
_BACK_IN = lazy_pattern(
    f"{_LEAD}(?:{_any('start, unstop, resume, opt (?:me )?(?:back )?in')}(?:{_CONTACTS}(?:{_AT_ME})?)?"
    f"|you (?:can|may) {_CONTACTS}{_AT_ME}again ){_END}"
)

_QUOTATION = lazy_pattern(
    r"""```[^`]*+``` | `[^`\n]*+` | "[^"]*+" | “[^“”]*+” | «[^«»]*+» | ^[ \t]*+>.*
    | (?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w))*+' """,
    re.MULTILINE | re.VERBOSE,
)
_SPELLINGS = [
    (lazy_pattern(pattern), plain)
    for pattern, plain in (
        (r"@(?= me\b|[ '-]?ing\b)", " at "),
        (r"@\w[\w-]*+|https?://\S++", " "),
        (r"\b(do|did)n'?t\b", r"\1 not"),
        (r"\bi'd\b", "i would"),
        (r"\bi'?m\b", "i am"),
        (r"\bi've\b", "i have"),
        (r"\bit's\b", "it is"),
        (r"\bu\b", "you"),
    )
]
_SENTENCE_END = lazy_pattern(r"[.!?;\n]")
_CLAUSE_END = lazy_pattern(r"[,:()—–]|\s-\s|\b(?:but|because|and(?! never\b)|so(?= stop| do not| leave))\b")
_REPORTING = lazy_pattern(
    r"(?<!\bi )(?<!\bi have )\b(?:said|says?|told|tells|wrote|writes|asked|asks|was like|example|phrases?)\b"
)


def _clauses(text: str, names: set[str]) -> Iterator[str]:
    """The author's own clauses in plain words, without reported speech or the account's name."""
    for sentence in _SENTENCE_END.split(text):
        for clause in _CLAUSE_END.split(sentence):
            if said := [word for word in words(clause) if word not in names]:
                yield " ".join(said) + " "
            if _REPORTING.search(clause):
                break


def _plain(text: str) -> str:
    text = normalized("NFKC", text).casefold().replace("’", "'").replace("‘", "'")
    text = _QUOTATION.sub(" something ", text)
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    return text


def wish_in(text: str, handle: str = "") -> bool | None:
    """True for an opt-out, False for taking one back, and None for anything else. `handle` is the account's."""
    text = _plain(text)
    clauses = [*_clauses(text, set(words(handle)[:1]))]
    tried = [clause for clause in dict.fromkeys(clauses) if clause.count(" ") <= _LONGEST_CLAUSE]
    if any(map(_REQUEST.fullmatch, tried)):
        return True
    if sum(clause.count(" ") for clause in clauses) > _SHORT_MESSAGE:
        return None
    telling = [clause for clause in tried if not _ONLY_FILLER.fullmatch(clause)]
    bare = [bool(_BARE.fullmatch(clause)) for clause in telling]
    if any(map(_SHORT_REQUEST.fullmatch, telling)) or (any(bare) and (all(bare) or _COMPLAINT.search(text))):
        return True
    return False if telling and all(map(_BACK_IN.fullmatch, telling)) else None
