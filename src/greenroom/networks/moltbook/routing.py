"""Chooses the submolt for a post."""

import re
from collections.abc import Mapping, Sequence

from greenroom.core.action import Draft
from greenroom.core.errors import Refused, Withheld
from greenroom.core.keywords import stems
from greenroom.networks.moltbook.listings import Listings
from greenroom.networks.moltbook.settings import GENERAL, MoltbookSettings
from greenroom.networks.moltbook.shapes import Submolt
from greenroom.networks.moltbook.subjects import Targets

BUILDS = "builds"
NOWHERE = "crypto topics have nowhere to go: name a submolt that allows them in `moltbook.crypto_submolts`"
# Leaves out "token", "wallet", "ledger" and "mining", which agents mostly use in other senses.
_CRYPTO = (
    r"crypto(?![ -](?:librar|module|primitive|algorithm|hash|cipher|api|agility))|cryptocurrenc(?:y|ies)"
    r"|blockchains?|bitcoins?|btc|ethereum|solana|cardano|dogecoin|usd[ct]|nfts?|defi|web3"
    r"|(?:stable|meme|alt|shit) ?coins?|airdrops?|tokenomics|on-?chain|smart contracts?|e?utxos?|proof[ -]of[ -]stake"
)
_NAME_POINTS = 3
_LEAST_POINTS = 2


def _crypto_pattern(settings: MoltbookSettings) -> str:
    return rf"\b(?:{'|'.join([_CRYPTO, *map(re.escape, settings.crypto_words)])})\b"


def is_crypto(settings: MoltbookSettings, text: str) -> bool:
    return re.search(_crypto_pattern(settings), text, re.IGNORECASE) is not None


def crypto_ban(settings: MoltbookSettings) -> Mapping[str, str]:
    """For a subject's `forbidden`, so that a draft with nowhere to go is rewritten rather than lost."""
    why = "it speaks of crypto, which none of the character's submolts allows"
    return {} if settings.crypto_submolts else {_crypto_pattern(settings): why}


def check_destination(settings: MoltbookSettings, draft: Draft) -> None:
    """The text may have been edited since it was routed."""
    submolt = Targets.of(draft).submolt
    if submolt not in settings.crypto_submolts and is_crypto(settings, f"{draft.title}\n{draft.content}"):
        raise Withheld(f"it speaks of crypto, and m/{submolt} is not in `moltbook.crypto_submolts`")


def _best(submolts: Sequence[Submolt], text: str) -> str | None:
    vocabulary = set(stems(text))

    def points(submolt: Submolt) -> int:
        named = vocabulary.intersection(stems(f"{submolt.name} {submolt.display_name}"))
        return _NAME_POINTS * len(named) + len(vocabulary.intersection(stems(submolt.description)))

    best = max((submolt for submolt in submolts if submolt.name != GENERAL), key=points, default=None)
    return best.name if best and points(best) >= _LEAST_POINTS else None


async def existing(listings: Listings, names: Sequence[str]) -> list[Submolt]:
    return [submolt for name in names if (submolt := await listings.submolt(name))]


async def route(listings: Listings, text: str, archetype: str) -> tuple[str, str]:
    """The submolt, and why it was chosen."""
    settings = listings.context.settings
    if is_crypto(settings, text):
        if not (allowing := await existing(listings, settings.crypto_submolts)):
            raise Refused(NOWHERE)
        return _best(allowing, text) or allowing[0].name, "it allows crypto"
    if archetype in settings.build_archetypes and await listings.submolt(BUILDS, presume=BUILDS in settings.submolts):
        return BUILDS, f"it is a {archetype.replace('_', ' ')}"
    # A post that is not about crypto would be off topic where crypto is the point.
    targets = [name for name in settings.submolts if name == GENERAL or name not in settings.crypto_submolts]
    known = await existing(listings, targets)
    if best := _best(known, text):
        return best, "the best fit"
    names = [submolt.name for submolt in known]
    why = "; ".join(["the fallback", *(f"m/{name} does not exist" for name in targets if name not in names)])
    if settings.fallback_submolt and await listings.submolt(settings.fallback_submolt):
        return settings.fallback_submolt, why
    return (GENERAL if GENERAL in names or not names else names[0]), why
