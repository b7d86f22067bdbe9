"""Writes a persona from a personality and a style guide. Rules that code enforces are told separately."""

from collections.abc import Iterable, Sequence

from greenroom.compat.puppet.fields import Personality, StyleGuide


def _sentence(label: str, value: str | Sequence[str]) -> str:
    text = value if isinstance(value, str) else ", ".join(value)
    return f"{label}: {text}{'' if text[-1] in '.!?…' else '.'}" if text else ""


def labelled(parts: Iterable[tuple[str, str]]) -> str:
    return "\n".join(_sentence(label, text) for label, text in parts if text)


def described(personality: Personality, style: StyleGuide) -> str:
    formatting = style.formatting
    parts = (
        _sentence("Traits", personality.traits),
        _sentence("Values", personality.values),
        _sentence("Interests", personality.interests),
        _sentence("How you speak", personality.speaking_style),
        _sentence("Voice", style.voice),
        _sentence("Tone", style.tone),
        _sentence("Sentence length", formatting.sentence_length),
        _sentence("Capitalisation", formatting.capitalization),
        _sentence("Hashtags", "" if formatting.uses_hashtags is False else formatting.hashtag_style),
        _sentence("Emoji", "" if formatting.uses_emojis is False else formatting.emoji_frequency),
        _sentence("Words you favour", style.vocabulary.key_terms),
    )
    return "\n".join(filter(None, parts))
