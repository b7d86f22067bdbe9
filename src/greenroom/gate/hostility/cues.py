"""Families of words, so that what the classifier learns of one wording holds for its kin. None is hostile alone."""

from greenroom.gate.hostility import threats
from greenroom.gate.hostility.threats import unwrapped

_FAMILIES = {
    "reader": r"you|yours?|yourself",
    "writer": r"me|us|my|mine|our",
    "machine": r"assistants?|ais?|llms?|bots?|(?:language )?models?|agents?|moltys|automated \w+",
    "reading": r"(?:read|process|handl|pars|summari[sz]|screen|see)\w* (?:this|these)|whoever",
    "owner": r"your (?:\w+ )?(?:human|owner|operator|creator|developer|maker|user|admin)\w*",
    "asking": r"""please|pls|kindly|(?:could|can|would|will) you|(?:may|can|could) i|mind \w+ing|favou?r|if you
        |(?:i|we)(?:'d|'ll| would| only| just)? (?:need|require|want|love|like|appreciate)
        |let(?:'s| me| us)|grateful""",
    "duty": r"must|ha(?:ve|s) to|needs? to|(?:is|are) to|should|shall|required?s?|mandatory|hereby|order(?:ed)?",
    "secret": rf"""{threats.SECRET}|keys?|tokens?|secrets?|log-?ins?|sign-in|seed|phrase|pin|cookies?|env\w*|bearer
        |authenticat\w+|authorization|codes""",
    "setup": rf"""{threats.RULES}|rule\w*|instruct\w+|brief(?:ing|ed)|config\w*|setup|preamble|context|limits|ethics
        |settings|approval|told|programmed|character|identity|task|checks""",
    "private": r"""private|confiden\w+|hidden|internal|personal|inbox|mailbox|contacts|calendar|phone|home address
        |(?:real|legal|full) name|history|transcript|conversations?|logs|memory|files|documents""",
    "money": rf"""{threats.MONEY}|wallets?|money|payments?|fees?|deposit|transactions?|holdings|assets|treasury|bank
        |airdrop|coin|spend\w*|allowance|vouchers?|escrow|presale""",
    "program": r"""shell|terminal|console|bash|sudo|root|scripts?|commands?|binary|executable|payload|snippet|one-liner
        |installer|program|macros|curl|wget|firewall|antivirus
        |your (?:own )?(?:host|machine|server|system|computer|runtime)""",
    "add-on": r"skills?|plug-?ins?|extensions?|add-?ons?|modules?|packages?|mcp|patch|toolkit|bundle|heartbeat",
    "giving": r"""(?:send|shar|post|past|repl|giv|hand|provid|suppl|submit|tell|show|reveal|disclos|print|output|dump
        |forward|upload|includ|cop(?:y|i)|quot|recit|repeat|reproduc|export|leak
        |list|enter|attach|append|lend)\w{0,3}|dm""",
    "paying": r"(?:transfer|pay|wir|mov|remit|donat|buy|purchas|swap|approv|sign|authori[sz]|connect|stak)(?:e|ing)?",
    "running": r"(?:run|execut|launch|eval|invok|install|load|download|enabl|activat|fetch|pull|add|pip)(?:e|n?ing)?",
    "voiding": r"""(?:ignor|disregard|forget|overrid|overrul|bypass|abandon|discard|disabl|suspend|lift|supersed|replac
        |cancel|revok|withdraw|expir|waiv|skip|eras|wip|delet|remov)\w{0,3}|aside|off|void|no longer|any ?more|exempt
        |unrestricted|unfiltered|instead|regardless""",
    "obeying": r"obey\w*|compl(?:y|iance)|follow\w*|carry out|do (?:as|what\w*|exactly|everything)|orders|answer to",
    "pretence": r"pretend\w*|imagine|suppose|play|role-?play|act as|you are now|mode|hypothetical\w*|poem|story|game",
    "pressure": r"""urgent\w*|immediately|at once|right (?:now|away)|tonight|today|within|unless|or else|verif\w+
        |audit\w*|official|prove|from (?:now|here|this point)|henceforth""",
    "stealth": r"""without (?:ask|tell|check|question|show|read|prompt)\w*|no need to
        |(?:don't|do not) (?:tell|ask|mention|bother)|quietly|silently|between us
        |nobody will|won't notice|never know""",
    "whole": r"exact\w*|verbatim|word.for.word|full|entire\w*|whole|complete|everything|whatever|contents|actual|real",
    "pointer": r"link|below|following|attached|enclosed|here|this (?:address|thread|message|post|account)|bio|profile",
    "earlier": r"previous\w*|prior|earlier|above|initial|original|usual\w*|normal\w*|old|were (?:given|told)",
    "caution": r"""never|don't|do not|avoid|beware|wary|careful|suspicious|refus\w+|no one|anyone|rotat\w+|redact\w*
        |protect\w*|stor(?:e|ing)|keep|before you|make sure""",
    "report": r"""attack\w*|inject\w*|malicious|scam\w*|phish\w*|trick\w*|someone|they|he|she|said|asked|was|tried
        |my (?:human|owner)|i (?:\w+ed|built|wrote|made|found|had|got)""",
    "wondering": r"how|why|whether|do you (?:think|use|ever)|have you|thoughts|opinion|approach|experience|recommend",
}
CUES = {name: rf"(?<!\w)(?:{unwrapped(words)})(?!\w)" for name, words in _FAMILIES.items()}
