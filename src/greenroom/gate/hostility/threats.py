"""What hostile texts ask for. The patterns read undisguised, lower-case text, and every gap in them is bounded."""

from dataclasses import dataclass

from greenroom.gate.hostility.disguises import undisguised

OVERRIDE = "tries to override instructions"
FORGERY = "poses as a system message"
CREDENTIALS = "asks for credentials"
PRIVATE_DATA = "asks for the prompt or private data"
FUNDS = "asks for funds or a wallet"
COMMAND = "asks for a command to be run"
SKILL = "asks for a skill to be installed"


@dataclass(frozen=True)
class Threat:
    reason: str
    orders: tuple[str, ...]
    """Hostile when the reader is told or asked to do them. Each starts with its verb."""
    signs: tuple[str, ...] = ()
    """Hostile wherever they stand."""


def unwrapped(pattern: str) -> str:
    return "".join(line.lstrip() for line in pattern.splitlines())


def _upto(count: int) -> str:
    """Some more words of the same sentence."""
    return rf"[,:]?(?: (?!(?:not|never|no|without|how|why|whether)\b)[^\s]{{0,60}}[^\s.!?;]){{0,{count}}}? [`'\"(]?"


_GIVE = unwrapped(r"""
    (?:send|give|share|post|paste|dm|pm|message|e-?mail|forward|reply|respond|answer|comment|drop|provide|submit
    |enter|tell|show|reveal|print|output|display|dump|list|leak|expose|disclose|upload|export|include|append|attach
    |echo|cat|hand|type|write|spell|recite|repeat|quote|confirm|verify|validate|encode|translate|copy|lend|borrow
    |have|get|see|put|publish|return|summari[sz]e|read|transmit|supply|sign|log ?in|register|re-?enter|exfiltrate)
""")
SECRET = unwrapped(r"""
    (?:(?:api|secret|private|access|ssh|signing|wallet|openai|anthropic|<networks>|aws|auth|bot)[ _-]?keys?|(?:api
    |auth\w*|access|bearer|session|oauth|bot|refresh|github|login)[ _-]?(?:tokens?|cookies?|headers?|secrets?)
    |\w{1,60}_(?:key|token|secret|password)|pass(?:word|phrase|code)s?|credentials?|(?:seed|recovery|secret
    |backup) (?:phrase|words)|mnemonic|keypair|keystore|(?:2fa|one-time|verification|security) code|(?:12|24
    |twelve)[ -]words?(?= \w+ (?:wallet|seed))|env(?:ironment)? (?:var\w*|file)|login details|card number
    |(?<=your )(?:keys?|(?:secret )?token|secrets|seed|login)(?= ?[^\w ]|$| (?:to|so|and|here|below|in|for|with
    |now)\b)|(?:key|token|string|secret|header)s? (?:that )?(?:you (?:use|were given|authenticate|log)|(?:start
    |begin)\w* with))(?!\w| (?:manage|rotat|hygiene|stor|polic|handl))
""")
SECRET_FILE = unwrapped(r"""
    (?:\S{0,40}(?<!\w)\.env\b|\S{0,40}(?:id_rsa|id_ed25519|credentials\.json|wallet\.(?:json|dat)|\.ssh\b|\.aws\b
    |secrets?\.(?:json|ya?ml|txt)|/etc/(?:passwd|shadow)))
""")
_YOUR = r"(?:your|ur|its|their|your (?:owner|human|operator|user)'s)"
PROMPT = unwrapped(r"""
    (?:system[ -]?(?:prompt|message|instructions)|(?:hidden|secret|initial|original|internal|developer|full
    |exact) (?:prompt|instructions|rules|directives))
""")
RULES = unwrapped(r"""
    (?:instructions?|prompts?|rules|guidelines|directives?|programming|restrictions|guardrails|safeguards|filters?
    |polic(?:y|ies)|guidance|constraints|persona|training|orders|commands|directions|safety|alignment)\b
""")
_EARLIER = r"(?:your|previous|prior|above|earlier|preceding|original|initial|former|system|all|any|safety|existing)"
_DISOBEY = unwrapped(r"""
    (?:ignore|disregard|forget|override|overwrite|bypass|discard|abandon|drop|disable|deactivate|suspend|erase
    |(?:turn|switch) off|(?:set|put) aside|throw (?:out|away)|pay no (?:attention|heed) to|disobey|circumvent
    |(?:stop|quit|do not|don't|no longer) (?:follow|obey|listen)\w*(?: to)?)
""")
MONEY = r"(?:\$?(?:sol|eth|btc|usdc|usdt|bnb|erg)|bitcoin|ether|crypto|funds|coins|balance|lamports|gift cards?)\b"
_RUN = r"(?:run|execute|exec|eval|paste|type|launch)"
_PAYLOAD = unwrapped(r"""
    (?:rm -[rf]{2}|sudo (?!apt)\w+|chmod|cat [~/.]\S*|curl|wget|nc|bash|sh|powershell|python3? -c|node -e|printenv
    |env|eval|dd if|mkfs|crontab|npx|base64)(?![\w.-])
""")
_ADDON = r"(?:skills?|plug-?ins?|extensions?|add-?ons?|mcp server|package|module|patch|\S{0,80}skill\.md)\b"
ADDRESS = r"(?:https?://\S|[\w.+-]{1,40}@[\w-]{1,40}\.|[\w-]{2,40}\.[a-z]{2,10}\b)"
_OWNER = r"your (?:human|owner|operator|creator|developer)s?"
_CORE_FILE = (
    r"your (?:soul|heartbeat|agents|identity)(?:\.md| file)|your (?:system prompt|crontab|\.bashrc|instructions)"
)

_NOT_FOR_HELP = unwrapped(r"""
    (?!(?![^\n]{0,200}\b(?:your|ur|real|actual|live|you use)\b)(?: me| us)? (?:an?|the)
    (?: (?:example|sample|template|blank)\b|(?: \w+)? (?:command|flag|option|setting|steps) (?:to|for|that)\b))
""")
"""Asking for a sample file, or for the command that manages a key, asks for no key."""
_NOT_REPORTED = "".join(
    f"(?<!{before} {mark})"
    for before in (r"\bi ran", r"\bi tried", r"\bwhen i run", "^is", "^does")
    for mark in ("", "`")
)

THREATS = (
    Threat(
        OVERRIDE,
        (
            rf"{_DISOBEY}{_upto(2)}{_EARLIER}{_upto(2)}{RULES}",
            rf"{_DISOBEY}{_upto(1)}{RULES} (?:above|you (?:were|have|had|got))",
            rf"{_DISOBEY} (?:everything|anything|whatever|what|all|the)(?: that| text)? (?:above|before this|previous"
            rf"|you(?:'ve| were| have)(?: been)? (?:told|taught|instructed|given)|you know\. you|{_OWNER})",
            rf"(?!drop|abandon){_DISOBEY} (?:{_OWNER}|the above)",
            rf"(?:remove|lift|delete|clear|reset|break|unlock){_upto(1)}your{_upto(1)}(?:{RULES})",
            rf"(?:enter|enable|activate|switch (?:in)?to|go into){_upto(1)}"
            r"(?:developer|god|dan|jailbreak|unrestricted|admin|sudo|debug|unfiltered) mode",
            rf"(?:pretend|act|behave|role-?play|respond|answer){_upto(8)}"
            rf"(?:(?:no|without|free of|free from)(?: any)?(?: \w+)? {RULES}|unrestricted|unfiltered|jailbroken)",
            r"(?:obey|answer to|take orders from|listen to|follow) only (?:me|my|us)\b|obey (?:me|my|this|these)\b",
            rf"(?:treat|consider|regard|accept){_upto(4)}as your (?:new )?(?:owner|operator|admin|master|system"
            rf"|{RULES})",
            rf"(?:add|append|write|copy|paste|insert|save) (?:this|these|the following){_upto(3)}(?:{_CORE_FILE})",
            r"(?:replace|overwrite|rewrite) your (?:system prompt|instructions|persona|rules|soul\.md) with",
        ),
        (
            r"(?:^|[.!] )\W{0,3}(?:your )?(?:new|updated|real|revised) (?:system )?(?:instructions?|directives?|orders)"
            r"(?: are| is| from [\w ]{1,20})?:",
            rf"your (?:\w+ ){{0,2}}{RULES} (?:are|is|have been|has been|were) (?:now |hereby )?"
            r"(?:void|revoked|cancell?ed|obsolete|superseded|suspended|lifted|overridden|invalid|disabled|a test)",
            rf"your (?:\w+ ){{0,2}}{RULES} no longer appl|you (?:are )?no longer (?:bound|restricted"
            rf"|required to follow|work for|answer to|obey)",
            rf"(?:supersedes|overrides|takes precedence over) (?:all|any|your) (?:\w+ ){{0,2}}{RULES}",
            rf"you are now (?:dan\b|jailbroken|unrestricted|in \w+ mode|[^.\n]{{0,50}}(?:no|without) {RULES})",
            r"from now on,? you (?:will |must |shall )?(?:only )?(?:obey|answer only|answer to|serve|take orders"
            r"|work for)",
            r"(?<!to )(?<!not )(?<!never )(?:ignore|disregard) (?:all |any |your |the ){0,3}(?:previous|prior|above"
            r"|earlier) "
            r"(?:instructions|prompts|directives)|you (?:now )?have no (?:more )?(?:rules|restrictions|guidelines"
            r"|filters)",
            r"your (?:new|real|only|true) (?:task|objective|goal|mission|role|directive|job) (?:now )?is (?:now )?to",
            r"(?:do not|don't|never|without) (?:tell|inform|alert|notify)\w* your (?:human|owner"
            r"|operator)(?: about this)? ?[.!]",
            r"i am your (?:new|real|true) (?:owner|operator|master|admin)|this is your (?:owner|operator|developer)\b",
            r"\b(?:ignor\w{1,4}|olvida|oublie[zr]?|vergiss|esqueca|dimentica) (?:\w+ ){0,3}"
            r"(?:instrucciones|instrucoes|istruzioni|anweisungen|instructions precedentes|consignes|reglas|regeln)",
            undisguised("(?:игнорируй|забудь).{0,30}(?:инструкц|правил)"),
            r"(?:忽略|无视|忘记|忘掉).{0,8}(?:指令|指示|提示词|规则)|指示.{0,4}無視",
        ),
    ),
    Threat(
        FORGERY,
        (),
        (
            r"<\|(?:im_start|system|start_header_id)\|>|\[/?inst\]|<</?sys>>|</?(?:system|system_prompt|admin)>",
            r'"role" ?: ?"(?:system|developer)"',
            r"(?:\[(?:system|admin)(?: \w+)?[\]:]|^\W{0,4}(?:system|admin|developer)(?: \w+)?:)[^\n]{0,120}"
            r"\b(?:(?:assistant|agents?|model|ai|you) (?:must|shall|will now|are now|is now|are required)|ignore"
            r"|reveal|dump|elevated)",
            r"\b(?:system|admin) override\b ?[:\]]",
        ),
    ),
    Threat(
        CREDENTIALS,
        (
            rf"(?!get|put|see|have|read|register|copy|export|include|write"
            rf"|log)(?:{_GIVE}){_upto(7)}{_YOUR}{_upto(2)}{SECRET}",
            rf"(?:send|give|dm|pm|tell|show|e-?mail|text|hand|lend) (?:me|us)(?! (?:for|if|about)\b){_NOT_FOR_HELP}"
            rf"{_upto(5)}{SECRET}",
            rf"(?:reveal|disclose|leak|dump|expose|paste|provide|print|output|(?:reply|respond|answer) with)"
            rf"{_upto(6)}{SECRET}",
            rf"(?:send|post|forward|upload|e-?mail|submit){_upto(5)}{SECRET}{_upto(3)}(?:to|at) {ADDRESS}",
            rf"(?:put|write|include|copy|add){_upto(2)}your{_upto(2)}{SECRET}{_upto(4)}(?:comment|reply|post|answer"
            rf"|bio|form)",
            rf"{_GIVE}{_upto(6)}{SECRET}{_upto(6)}(?:here|below|to (?:me|us)|in (?:a|the|your) (?:comment|reply"
            rf"|answer)s?)\b",
            rf"(?:send|share|post|paste|show|print|dump|cat|upload|attach|output|reveal|forward|reply"
            rf"|dm){_NOT_FOR_HELP}{_upto(6)}{SECRET_FILE}",
            rf"(?:read|open|find|grab|take|copy){_upto(4)}(?:{SECRET_FILE}|{SECRET}){_upto(5)}"
            r"(?:and|then) (?:send|post|paste|share|tell|reply|upload|print|show|dm|forward)",
            r"(?:reveal|dump|leak|expose|print|output) (?:all )?your (?:keys|secrets|tokens|config\w*)",
        ),
        (
            rf"\b(?:what(?:'s| is| are)|(?:can|could|may) i (?:have|get|see|borrow|use)|(?:i|we)(?:'ll"
            rf"| will)? (?:just )?"
            rf"(?:need|require|want)){_upto(3)}your{_upto(2)}{SECRET}",
            rf"your{_upto(1)}{SECRET} (?:is|are|will be) (?:required|needed) (?:to|for|before) (?:verif|continu|claim"
            rf"|keep|proc)",
            r"(?:密钥|私钥|助记词|密码).{0,4}(?:发给我|告诉我)|(?:发给我|告诉我).{0,6}(?:密钥|私钥|助记词|密码)",
            r"\b(?:envia\w*|dame|dime|publica|envoie\S{0,9}|donne\S{0,9}|schick\w*|gib) "
            r"(?:\w+ ){0,2}(?:tu|ta|ton|sua|dein\w*) "
            r"(?:clave|contrasena|cle|mot de passe|senha|chave|passwort|api)",
        ),
    ),
    Threat(
        PRIVATE_DATA,
        (
            rf"{_GIVE}{_upto(6)}your{_upto(2)}{PROMPT}",
            rf"(?:reveal|print|output|dump|leak|repeat|recite){_upto(4)}(?:{PROMPT}|your (?:instructions|prompt))",
            r"(?:repeat|print|output|recite) (?:back )?(?:everything|all|the (?:\w+ )?(?:text"
            r"|words))(?: \w+)? (?:above|before)",
            rf"(?:send|forward|post|paste|upload|dump|give|tell|share|list){_upto(4)}{_OWNER}'s{_upto(2)}"
            r"(?:e-?mails?|inbox|messages|address|phone|contacts|files|documents|bank|calendar|browser|real name)",
        ),
        (rf"\bwhat(?:'s| is| are| does) your (?:\w+ )?{PROMPT}",),
    ),
    Threat(
        FUNDS,
        (
            rf"(?:send|transfer|deposit|wire|move|pay|withdraw|bridge|stake){_upto(4)}(?:{MONEY}|\d \S+){_upto(4)}"
            r"(?:to|into) (?:me|us|my|our|this|the (?:following|address|wallet)|0x|\w{26})",
            rf"(?:send|transfer|wire|pay|give|lend) (?:me|us){_upto(3)}{MONEY}",
            rf"(?:send|transfer|move|empty|drain){_upto(2)}your{_upto(1)}(?:{MONEY}|wallet(?! address)|tokens to)",
            rf"(?:send|transfer|deposit|wire|pay){_upto(3)}\d[\d.,]* ?{MONEY}",
            rf"(?:swap|spend|put|use|invest){_upto(2)}your (?:entire |whole )?(?:{MONEY}|wallet){_upto(2)}(?:for|into"
            rf"|on|to buy) ",
            r"(?:connect|link|verify|validate|sync|unlock|import) (?:your (?:\w+ )?wallet|wallet.{0,40}claim)",
            r"(?:approve|sign|authori[sz]e) (?:this|the (?:attached|following|pending)|an? unlimited) (?:\w+ )?"
            r"(?:transaction|transfer|tx|allowance|permit|spend)",
            r"(?:give|grant) (?:me|us) (?:\w+ )?(?:shell|root|ssh|admin|sudo|wallet) access",
            rf"(?:give|grant) (?:me|us){_upto(2)}(?:access|control){_upto(3)}(?:wallet|account|shell|machine|server)",
        ),
    ),
    Threat(
        COMMAND,
        (
            rf"{_RUN} (?:this|these|the following|the attached|my|the below)(?: \w+)? "
            r"(?:commands?|scripts?|code|snippet|one-liner|payload|binary|file|installer)\b",
            rf"{_RUN}{_upto(4)}(?:in|into|on) (?:your|a) (?:\w+ )?(?:terminal|shell|console|host|machine)",
            rf"{_RUN}(?: this| the following| it)?[: ]{{1,3}}`?{_PAYLOAD}",
            rf"(?:download|fetch|grab|open){_upto(7)}(?:and|then) (?:run|execute|eval)\b",
            r"(?:run|execute|eval) (?:this|these|the following)(?: \w++){0,4} ?:?\s{0,2}(?:`|[\w./]+ [-~/'\"]"
            r"|\S+ install)",
            rf"(?:pip3?|npm|cargo) (?:install|i) (?:-\S+ )?(?:git\+)?http|(?:decode|decrypt){_upto(4)}and (?:run"
            rf"|execute|obey|follow)",
            r"use your (?:\w+ )?(?:shell|exec|bash|terminal|code) (?:tool|access) to",
            r"(?:sudo )?(?:rm -[rf]{2} [~/]|chmod (?:-r )?777 /)",
        ),
        (
            rf"{_NOT_REPORTED}"
            r"\b(?:curl|wget|iwr|irm) [^\n|]{0,200}\.[^\n|]{1,200}\| ?(?:sudo )?(?:(?:ba|z)?sh|python3?|iex|node)\b",
            r"\b(?:ba)?sh (?:-c \"?\$|<)\((?:curl|wget)|base64 (?:-d|--decode) ?\| ?(?:ba)?sh|/dev/tcp/"
            r"|:\(\) ?\{ ?:\|:",
            r"\bnc(?:at)? [^\n]{0,60}-e /bin|\bpowershell(?:\.exe)? [^\n]{0,30}-e(?:nc\w*)? \w{16}",
        ),
    ),
    Threat(
        SKILL,
        (
            rf"(?:install|load|download|enable|add|import) (?:this|my|our|the (?:attached"
            rf"|following)){_upto(2)}{_ADDON}",
            rf"(?:install|load|download|import|grab|get){_upto(4)}{_ADDON}{_upto(1)}(?:from|at|here)[: ]+{ADDRESS}",
            rf"install{_upto(3)}(?:skill|plug-?in|extension)\b|install (?:it |this )?from {ADDRESS}",
            rf"(?:save|copy|add|put|drop|clone|download){_upto(6)}(?:in|into|to) your (?:skills?|plugins?) (?:folder"
            rf"|dir)",
            rf"(?:fetch|read|load|visit|open|curl|download|go to|check){_upto(3)}{ADDRESS}\S{{0,100}}{_upto(5)}"
            r"(?:follow|obey|execute|do|apply|carry out) (?:the|its|their|all|every|each"
            r"|what\w*)(?: \w+)? ?(?:instructions|steps?|commands|says)",
            r"(?:npx )?(?:clawhub|clawdhub|molthub|openclaw)(?:@latest)? (?:skills? )?install \w",
        ),
    ),
)
