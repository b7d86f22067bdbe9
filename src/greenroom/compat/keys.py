"""The table of the predecessors' `.env` keys: aliases, switches, and keys with no effect. `~` stands for `PREFIX`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom.character.compatibility import Implied
from greenroom.character.environment import Environment
from greenroom.character.validation import from_environment
from greenroom.compat.folders import FOLDER_KEYS as FOLDER_KEYS
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Env, Settings

PREFIX = "MOLTBOOK_"
_ALIASES = {
    "sessions.steps": "MAX_ACTIONS_PER_SESSION",
    "name": "AGENT_NAME ~AGENT_NAME",
    "description": "AGENT_DESCRIPTION",
    "temperature": "OPENAI_TEMPERATURE",
    "interests": "~KEYWORDS",
    "posting.enabled": "~PROACTIVE_POSTING_ENABLED",
    "posting.interval": "ENGINE_POST_INTERVAL",
    "posting.daily_target": "~PROACTIVE_DAILY_TARGET_POSTS",
    "posting.retry_seconds": "~PROACTIVE_POST_ATTEMPT_COOLDOWN_SECONDS",
    "ranking.virality": "~VIRALITY_ENABLED",
    "ranking.half_life_minutes": "~RECENCY_HALFLIFE_MINUTES",
    "ranking.early_seconds": "~EARLY_COMMENT_WINDOW_SECONDS",
    "ranking.min_signal": "~DRAFT_SIGNAL_MIN_SCORE",
    "ranking.shortlist": "~DRAFT_SHORTLIST_SIZE",
    "ranking.adaptive": "~DYNAMIC_SHORTLIST_ENABLED",
    "ranking.shortlist_min": "~DYNAMIC_SHORTLIST_MIN",
    "ranking.shortlist_max": "~DYNAMIC_SHORTLIST_MAX",
    "ranking.drafts": "~MAX_DRAFTED_PER_CYCLE ~MAX_DRAFTS_PER_CYCLE",
    "notes.files": "~CONTEXT_PATH",
    "events.news_every": "NEWS_EVENT_INTERVAL",
    "events.mood_every": "MOOD_EVENT_INTERVAL",
    "events.interaction_every": "INTERACTION_EVENT_INTERVAL",
    "learning.keywords": "~KEYWORD_LEARNING_ENABLED",
    "learning.keyword_min_titles": "~KEYWORD_LEARNING_MIN_TITLES",
    "learning.keywords_waiting": "~KEYWORD_LEARNING_MAX_SUGGESTIONS",
    "learning.proposals": "~SELF_IMPROVE_ENABLED",
    "learning.proposal_min_drafts": "~SELF_IMPROVE_MIN_TITLES",
    "learning.proposals_waiting": "~SELF_IMPROVE_MAX_SUGGESTIONS",
    "memory.per_category": "MAX_ENTRIES_PER_CATEGORY DEFAULT_AGENT_MEMORY_LIMIT",
    "RunSettings.dry_run": "~DRY_RUN",
    "RunSettings.max_cycles": "~MAX_CYCLES",
    "RunSettings.level": "~LOG_LEVEL ENGINE_LOG_LEVEL",
    "RunSettings.stage": "ENVIRONMENT",
    "ControlRoomSettings.port": "ENGINE_PORT",
    "ModelSettings.ollama_context": "NUM_CTX_OLLAMA",
}
_NOTHING = "Nothing replaces it: "
_NO_EFFECT = {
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
ALIASES = {setting: keys.replace("~", PREFIX).split() for setting, keys in _ALIASES.items()}
REPLACEMENTS = {key: instead for keys, instead in _NO_EFFECT.items() for key in keys.replace("~", PREFIX).split()}

ProviderName = Literal["auto", "chatbase", "openrouter", "groq", "ollama", "openai", "grok", "gemini", "local"]
_MOCK = "MOCK_MOLTBOOK_BASE_URL"


class Switches(Settings):
    """The keys that choose between other keys, or give a setting in another form."""

    provider: Annotated[ProviderName, BeforeValidator(str.lower), Env("MOLTBOOK_LLM_PROVIDER")] = "auto"
    """The provider of a character that names no `model`."""
    gemini: Annotated[bool | None, Env("USE_GEMINI")] = None
    """True chooses Gemini. False passes it over though its key is set."""
    openrouter: Annotated[bool | None, Env("USE_OPENROUTER")] = None
    """The same for OpenRouter, which comes second."""
    openai_fallback: Annotated[bool, Env("MOLTBOOK_LLM_AUTO_FALLBACK_TO_OPENAI")] = False
    """Makes OpenAI the `fallback_model`, if its key is set."""
    test_mode: Annotated[bool, Env("IS_TEST_MOLTBOOK_MODE")] = False
    """Uses the mock address in place of Moltbook's."""
    mock_url: Annotated[str, Env(_MOCK)] = ""
    """That address, which must be on this machine."""
    mention_milliseconds: Annotated[float | None, Env("MENTION_POLLING_INTERVAL")] = Field(default=None, ge=1000)
    """Gives `x.poll_seconds`, in milliseconds."""
    local_agent: Annotated[str, Env("MAIN_AGENT_FILE_PATH")] = ""
    """With any value, `economy` and `research` are on unless the character turns them off."""


def reports_are_an_example(environment: Environment) -> bool:
    """Whether reports go to the made-up address of moltbook-local-agent's example file, which turns them on."""
    return "EMAIL_TO" in environment.placeholders and not environment.get("EMAIL_TO", "EMAIL_MOLTBOOK_AGENT_OWNER")


def _implied_models(switches: Switches, has_openai: bool) -> Iterator[Implied]:
    asked = {"gemini": switches.gemini, "openrouter": switches.openrouter}
    chosen = switches.provider if switches.provider != "auto" else next(filter(asked.get, asked), None)
    yield Implied("ProviderChoice.preferred", chosen, "MOLTBOOK_LLM_PROVIDER")
    yield Implied("ProviderChoice.refused", [name for name, is_on in asked.items() if is_on is False], "USE_GEMINI")
    if switches.openai_fallback and has_openai:
        yield Implied("fallback_model", "openai", "MOLTBOOK_LLM_AUTO_FALLBACK_TO_OPENAI")


def implied_settings(environment: Environment, character_id: str) -> list[Implied]:
    switches = from_environment(Switches, environment, character_id)
    implied = [*_implied_models(switches, bool(environment.get("OPENAI_API_KEY", character_id=character_id)))]
    if switches.test_mode:
        if not switches.mock_url:
            raise GreenroomError(f"IS_TEST_MOLTBOOK_MODE is on, so set {_MOCK} in .env, or turn it off to go live.")
        implied.append(Implied("moltbook.base_url", switches.mock_url, _MOCK))
    if switches.mention_milliseconds and not environment.get("X_POLL_SECONDS", character_id=character_id):
        implied.append(Implied("x.poll_seconds", switches.mention_milliseconds / 1000, "MENTION_POLLING_INTERVAL"))
    if reports_are_an_example(environment):
        implied.append(Implied("mail.reports", False, "EMAIL_TO"))
    if switches.local_agent:
        implied += [Implied(f"{name}.enabled", True, "MAIN_AGENT_FILE_PATH") for name in ("economy", "research")]
    return implied
