"""What to tell the owner about each key in `.env` that has no effect."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from greenroom.character.environment import Environment, suffix

_MOLTERGO = "MOLTBOOK_"
_NOTHING = "Nothing replaces it: "
# Keys without a counterpart, and what takes their place. A name that begins with `~` has Moltergo's prefix.
_GROUPS = {
    "USE_TOOLS_MODE": f"{_NOTHING}every answer is JSON under a strict schema.",
    "ENABLE_SMART_COMPRESSION CONTEXT_SAFETY_MARGIN": (
        "Prompts do not grow with history. `sessions.background_tokens` sets the room for memories."
    ),
    "USE_OLLAMA": "Ollama is used when OLLAMA_MODEL is set, or with `model: ollama:NAME`.",
    "LLAMA_CPP_MODEL LLAMA_CPP_MODEL_CTX_SIZE LLAMA_CPP_MODEL_THREADS": (
        "For a GGUF file, set LOCAL_MODEL to its path, or write `model: local:PATH`."
    ),
    "~PROJECT_PATH": "Set GREENROOM_HOME to the folder, and schedule `greenroom run --once`.",
    "~SKIP_AUTH_VALIDATION": "`greenroom rehearse` runs without a key.",
    "~AUTO_REGISTER ~REGISTER_PROMPT": "`greenroom register` opens an account and saves its key.",
    "~CONFIRM_ACTIONS ~CONFIRM_TIMEOUT_SECONDS ~CONFIRM_DEFAULT_CHOICE": (
        "Drafts wait for `greenroom review` until the character file says `approval: auto`, "
        "with `approval_seconds` as the time to object."
    ),
    "~IDLE_POLL_SECONDS": "`sessions.minutes` sets the time between sessions. A reply starts one sooner.",
    "~MIN_CONFIDENCE": "The model passes instead of rating itself. `ranking.min_fit` makes a character choosier.",
    "~DISCOVERY_MODE ~SEARCH_BATCH_SIZE ~SEARCH_RETRY_AFTER_FAILURE_CYCLES": (
        "Each session reads the feeds and makes one search. MOLTBOOK_SEARCH_LIMIT=0 turns the search off."
    ),
    "~REPLY_MODE": "A find gets a comment. `disabled_tools` and `posting.enabled` rule out comments or posts.",
    "~POSTS_SORT": "MOLTBOOK_FEED_SOURCES lists the feeds that are read.",
    "~TRENDING_MIN_POST_SCORE ~TRENDING_MIN_COMMENT_COUNT": (
        "Votes and comments count through `ranking.weights`, and `ranking.min_signal` is the floor."
    ),
    "~STARTUP_REPLY_SCAN_COMMENT_LIMIT": "Threads are read by the page. `moltbook.replies_per_look` bounds the work.",
    "~REPLY_SCAN_INTERVAL_CYCLES": "`moltbook.scan_minutes` sets the time between scans.",
    "~MAX_PENDING_ACTIONS": "`queue.comments`, `queue.replies` and `queue.posts` cap the drafts that wait.",
    "~FOLLOW_ERGO_AUTHORS_PER_CYCLE": "`moltbook.follows_per_day` caps follows.",
    "~BADBOT_WARNING_ENABLED ~BADBOT_WARNING_MIN_STRIKES ~BADBOT_MAX_WARNINGS_PER_SCAN "
    "~BADBOT_MAX_WARNINGS_PER_AUTHOR_PER_DAY": (
        "Hostile comments are passed over, never answered. MOLTBOOK_DO_NOT_REPLY_AUTHORS blocks an agent."
    ),
    "~PROACTIVE_FORCE_GENERAL_UNTIL_DAILY_TARGET": (
        "A post goes where it fits best. MOLTBOOK_PROACTIVE_POST_SUBMOLT takes the others."
    ),
    "~PROACTIVE_METRICS_REFRESH_SECONDS ~ANALYTICS_REFRESH_INTERVAL_CYCLES": (
        "`learning.measure_hours` sets how often votes and replies are read."
    ),
    "~VISIBILITY_TARGET_UPVOTES ~VISIBILITY_RECENT_WINDOW ~ANALYTICS_SUMMARY_INTERVAL_CYCLES": (
        "`greenroom learning show` shows how texts were received, whenever it is asked."
    ),
    "~KEYWORD_LEARNING_INTERVAL_CYCLES ~SELF_IMPROVE_INTERVAL_CYCLES": (
        "Suggestions are made at most once a day, and wait in `greenroom review`."
    ),
    "~SELF_IMPROVE_PATH ~SELF_IMPROVE_TEXT_PATH ~SELF_IMPROVE_BACKLOG_PATH": (
        "Proposals are kept in the database, and `greenroom learning show` shows them."
    ),
    "~ACTION_DASHBOARD_ENABLED ~ACTION_DASHBOARD_MAX_ENTRIES ~ACTION_DASHBOARD_REFRESH_SECONDS "
    "~ACTION_DASHBOARD_PATH": "`greenroom journal` and the web page show what was done.",
    "~LOG_PATH": "The log is data/greenroom.log, which is rotated.",
    "USE_TWITTER_API": "X is reached only through its API. `x: false` keeps a character off it.",
    "TWITTER_BEARER_TOKEN USE_TWITTER_STREAMING": "Mentions are polled, every `x.poll_seconds`.",
    "ENABLE_RATE_LIMIT_PROTECTION": f"{_NOTHING}X's rate limits are always kept.",
    "MONGODB_URI": "State is kept in data/greenroom.db, or in PostgreSQL with DATABASE_URL.",
    "BIRDEYE_API_KEY": "Trending tokens come from Jupiter.",
    "SOLANA_SIMULATION_MODE TOKEN_LAUNCH_DELAY_MINUTES TOKEN_PRELAUNCH_TWEET": f"{_NOTHING}no token is launched.",
}
REPLACEMENTS: Mapping[str, str] = {
    name.replace("~", _MOLTERGO): instead for names, instead in _GROUPS.items() for name in names.split()
}
_CLOSE = 0.8


@dataclass(frozen=True)
class Advice:
    key: str
    kind: Literal["placeholder", "replaced", "misspelt", "unknown"]
    message: str
    """Follows the key. It never holds the value."""

    def __str__(self) -> str:
        return f"{self.key} {self.message}"


def base_key(key: str, known_keys: Collection[str]) -> str | None:
    """The known key that this one is, with or without something like a character's id at its end."""
    return max((known for known in known_keys if f"{key}_".startswith(f"{known}_")), key=len, default=None)


def _advise(key: str, known_keys: Collection[str], endings: Collection[str]) -> Advice | None:
    base = base_key(key, {*known_keys, *REPLACEMENTS})
    if base and (key == base or not endings or key.removeprefix(f"{base}_") in endings):
        return None if base in known_keys else Advice(key, "replaced", f"has no effect. {REPLACEMENTS[base]}")
    # Either the name or the id is taken to be right. Every pair of them would take seconds with a large cast.
    spellings = [
        *known_keys,
        *(f"{known}_{end}" for end in endings if key.upper().endswith(end) for known in known_keys),
    ]
    spellings += [f"{base}_{ending}" for ending in endings] if base in known_keys else []
    prefixed = [known for known in (_MOLTERGO + key, key.removeprefix(_MOLTERGO)) if known in known_keys]
    if close := prefixed or difflib.get_close_matches(key.upper(), spellings, n=1, cutoff=_CLOSE):
        return Advice(key, "misspelt", f"has no effect. Did you mean {close[0]}?")
    why = f"no character has the id {key.removeprefix(f'{base}_').lower()}" if base else "Greenroom has no such key"
    return Advice(key, "unknown", f"has no effect: {why}.")


def advice(environment: Environment, known_keys: Collection[str], character_ids: Collection[str] = ()) -> list[Advice]:
    """In the file's order. Given the characters' ids, it also checks the endings of their keys."""
    endings, found = {*map(suffix, character_ids)}, []
    for key in environment.written:
        if objection := _advise(key, known_keys, endings):
            found.append(objection)
        elif key in environment.placeholders:
            found.append(Advice(key, "placeholder", "holds an example's value, so it counts as unset. Fill it in."))
    return found
