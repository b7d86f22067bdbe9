import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.character.environment import Environment, read_env_file
from greenroom.character.files import BUNDLED, files_in
from greenroom.core.errors import GreenroomError

CLEAN = "---\nname: Zoë\ninterests: [tea, maps]\nmoltbook:\n  submolts: [general]\n---\nYou are Zoë.\n\n---\nMore.\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8", **environment):
        path = tmp_path / "zoe-two.md"
        path.write_bytes(text.encode(encoding))
        return installed_catalogue().load(path, Environment(environment))

    return load_text


def test_posting_is_switched_off_as_a_section_is(load):
    assert not load("---\nposting: false\n---\nYou like maps.").settings.posting.enabled


def test_plain_markdown_is_a_character_that_waits_for_approval(load):
    character = load("# Zoë\n\nYou like maps.\n")

    assert (character.id, character.persona) == ("zoe-two", "# Zoë\n\nYou like maps.")
    assert character.settings.approval == "manual"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN,
        CLEAN.replace("---\nname", "---  \nname"),
        CLEAN.replace("  submolts", "\tsubmolts"),
        CLEAN.replace("[tea, maps]", "tea, maps"),
        CLEAN.replace("[general]", "m/General"),
        CLEAN.replace("name: Zoë", "name: Zoë\nmodel:"),
        CLEAN.replace("name: Zoë", "name: “Zoë”\napproval: Manual."),
        CLEAN.replace("name: Zoë", "```yaml\nname: Zoë").replace("[general]", "[general]\n```"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_character(load, saved):
    assert load(saved) == load(CLEAN)


@pytest.mark.parametrize(
    ("front_matter", "message"),
    [
        ("aproval: auto", "aproval: not a setting. Did you mean `approval`"),
        ("moltbok: false", "Did you mean `moltbook`"),
        ("approval: sometimes", "approval: expected 'manual', 'reviewed' or 'auto'"),
        ("budget:\n  dolars: 2", "budget.dolars: not a setting. Did you mean `dollars`"),
        ("budget: 2", "budget: expected indented"),
        ("moltbook:\n  base_url: https://example.com/api", "moltbook.base_url: the key goes only to"),
        ("moltbook:\n  base_url: http://www.moltbook.com/api/v1", "the key goes only to"),
        ("disabled_tools: [coment_post]", "Did you mean `comment_post`"),
        ("name: a\ndescription: this: that", "line 3"),
        ("approval: manual\napproval: auto", "line 3: `approval` is set twice"),
        ("a: &a [x]\nb: *a", "line 3"),
        ("a: " + "[" * 30 + "]" * 30, "nested deeper"),
        ("- just\n- a list", "setting: value"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_file_and_field(load, front_matter, message):
    with pytest.raises(GreenroomError, match=r"zoe-two\.md") as raised:
        load(f"---\n{front_matter}\n---\nYou are Zoë.")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("---\nname: a\nYou are a.", "utf-8", "no closing"),
        ("---\nname: a\n---\n", "utf-8", "persona is empty"),
        (CLEAN, "cp1252", "UTF-8"),
        (CLEAN, "utf-16", "UTF-8"),
        ("x" * 300_000, "utf-8", "limit"),
    ],
    ids=["unclosed", "empty", "cp1252", "utf-16", "huge"],
)
def test_an_unreadable_file_is_refused_with_the_cause(load, text, encoding, message):
    with pytest.raises(GreenroomError, match=message):
        load(text, encoding)


def test_front_matter_outranks_a_suffixed_key_which_outranks_a_shared_one(load):
    keys = {"MAX_ACTIONS_PER_SESSION": "3", "MAX_ACTIONS_PER_SESSION_ZOE_TWO": "4"}

    assert load(CLEAN, MAX_ACTIONS_PER_SESSION="3").settings.sessions.steps == 3
    assert load(CLEAN, **keys).settings.sessions.steps == 4
    assert load("---\nsessions: {steps: 5}\n---\nHello.", **keys).settings.sessions.steps == 5


def test_a_bad_value_from_the_environment_is_blamed_on_its_key(load):
    with pytest.raises(GreenroomError, match=r"MAX_ACTIONS_PER_SESSION in \.env"):
        load(CLEAN, MAX_ACTIONS_PER_SESSION="lots")


def test_an_env_file_as_people_write_it(tmp_path):
    text = "\ufeff```env\n--- My keys ---\nexport A=“1”\r\nB = 'two words' # why\r\n\r\nC=\"p$ss${x}\"\r\nD=\r\n"
    (tmp_path / ".env").write_bytes(text.encode())

    assert read_env_file(tmp_path / ".env") == {"A": "1", "B": "two words", "C": "p$ss${x}"}


@pytest.mark.parametrize("path", files_in(BUNDLED), ids=lambda path: path.name)
def test_every_bundled_character_loads(path):
    assert installed_catalogue().load(path, Environment({})).settings.approval == "manual"


@pytest.mark.parametrize(
    "pasted",
    [
        f"```markdown\n{CLEAN}```\n",
        f"\n````\n{CLEAN}````",
        f"~~~md\n{CLEAN}",
        "```yaml\n" + CLEAN.replace("---\nYou", "---\n```\n\nYou"),
        CLEAN.replace("---", "```yaml", 1).replace("---", "```", 1),
    ],
)
def test_a_pasted_fence_is_no_part_of_the_character(load, pasted):
    assert load(pasted) == load(CLEAN)


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure! Here is your character:\n\n```markdown\n{CLEAN}```\n\nWant her grumpier?\n",
        "Here it is.\n```yaml\n" + CLEAN.replace("---\nYou", "---\n```\n\nYou"),
    ],
)
def test_an_assistants_words_round_the_fence_are_left_out(load, answer):
    pasted, clean = load(answer), load(CLEAN)
    assert (pasted.persona, pasted.settings, pasted.sections) == (clean.persona, clean.settings, clean.sections)
    assert "outside the fence" in pasted.notices[0]


def test_a_persona_may_show_another_programs_front_matter(load):
    persona = "You blog like this:\n```md\n---\ntitle: Bees\ndescription: Mine\n---\nText\n```\nBe brief."
    assert load(persona).persona == persona


@pytest.mark.parametrize("persona", ["```\n=^.^=\n```\nYou are a cat.", "You write:\n```sh\nls\n```"])
def test_a_block_of_code_in_a_persona_stays(load, persona):
    assert load(persona).persona == load(f"```markdown\n---\nname: a\n---\n{persona}\n```").persona == persona


@pytest.mark.parametrize("text", [f"Here is your character:\n\n{CLEAN}", CLEAN[4:], CLEAN.replace("---", "—")])
def test_settings_that_became_persona_are_pointed_out(load, text):
    assert "these settings have no effect" in load(text).notices[0]


@pytest.mark.parametrize(
    "value",
    [
        *("false/true", "True | False", "your agent password", "Your API key here", "sk-your-key", "<paste key>"),
        *("https://yourdomain.com/api", "http://your-server-ip:8000", "imap.yourprovider.com", "me@yourdomain.com"),
        *("http://192.168.x.x:8000", "api_key_here", "/path/to/model.gguf", "moltbook_xxx", "sk-...", "CHANGE_ME"),
        *("the agent's api key", "YourAgentName", "your.name@gmail.com"),
    ],
)
def test_an_examples_value_is_unset(value):
    assert Environment({"API_KEY": value}).values == {}


def test_a_real_value_that_looks_like_an_examples_is_kept():
    real = {
        "AGENT_DESCRIPTION": "Your guide to the night sky",
        "AGENT_NAME": "YourBuddy",
        "BLOG_BASE_URL": "https://yourstory.example/your_blog",
        "PASSWORD": "yours4ever!",
        "OLLAMA_MODEL": "on/off-7b",
    }
    assert Environment(real).values == real


def test_the_settings_of_what_is_off_are_not_checked(load):
    odd = {"AGENT_MAIL_BOX_EMAIL": "later", "AGENT_IMAP_SERVER": "ask Bo", "SMTP_PORT": "?", "OLLAMA_PROXY_URL": "-"}
    text = "---\nx: {enabled: false, poll_seconds: often}\n---\nHello."
    assert load(text, USE_AGENT_MAILBOX="false", **odd).sections["mail"].address is None
    with pytest.raises(GreenroomError) as raised:
        load(text, **odd | {"AGENT_MAIL_BOX_EMAIL": "zoe@example.org", "ENABLE_EMAIL_REPORTS": "true"})
    assert [line.split()[0] for line in str(raised.value).splitlines()] == ["AGENT_IMAP_SERVER", "SMTP_PORT"]


def test_all_mistakes_come_at_once_and_in_the_terms_of_the_file(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('```json\n{"id": "a", "budget": 2, "model": [], "temperature": 9, "x": {"may_like": "eh"}}\n```')
    with pytest.raises(GreenroomError) as raised:
        installed_catalogue().load(path, Environment({}))
    assert str(raised.value).replace(f"{path}: ", "").splitlines() == [
        "model: expected text.",
        "temperature: it must be 2 or less.",
        'budget: expected names with their values, such as {"name": "value"}.',
        "x.may_like: expected true or false.",
    ]
