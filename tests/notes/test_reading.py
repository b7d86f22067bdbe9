import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenroom.features.notes.documents import Document
from greenroom.features.notes.passages import passages_of
from greenroom.features.notes.reading.html import read_html
from greenroom.features.notes.reading.markdown import read_markdown
from greenroom.features.notes.reading.pdf import read_pdf
from greenroom.features.notes.reading.text import read_plain
from tests.notes.manual import INSTALL, SETTINGS, pdf


def cut(elements):
    return [(list(each.headings), each.anchor, each.text) for each in passages_of(elements)]


def test_markdown_keeps_code_lists_and_tables_whole_under_their_headings():
    steps = "".join(f"{n}. Step {n} takes a while, and has <name> to fill in.\n" for n in range(1, 30))
    code = "# not a heading\nnotes:\n" + "".join(f"  key{n}: value\n" for n in range(60))
    text = f"---\ntitle: Guide\n---\n{SETTINGS}\n## Steps {{#how}}\n\nDo these:\n\n{steps}\nThen:\n```yaml\n{code}```"
    table, _, listed, configured = cut(read_markdown(text))

    assert table[:2] == (["Guide", "Settings", "Server"], "server")
    assert table[2].splitlines()[1] == "| `listen_port` | 7410 | Where the dashboard listens |"
    assert listed == (["Guide", "Settings", "Steps"], "how", f"Do these:\n{steps.strip()}")
    assert configured[2] == f"Then:\n```\n{code}```"


def test_html_is_read_without_its_navigation():
    page = """<title>Kelpie</title><nav>Home Pricing</nav><script>track()</script>
    <ul><li><a href="a.html">Installing</a><li><a href="b.html">Options</a></ul>
    <section id="options"><h2>Options<a class="headerlink" href="#options">¶</a></h2>
    Get it <a href="https://kelpie.example/get">here</a>.<p hidden>Draft</p>
    <pre>kelpie run \\\n  --now</pre><dl><dt>--now<dd>Do not wait.</dl></section><footer>© Kelpie</footer>"""
    text = "Get it here (https://kelpie.example/get).\n```\nkelpie run \\\n  --now\n```\n- --now: Do not wait."
    assert cut(read_html(page)) == [(["Kelpie", "Options"], "options", text)]


def test_plain_text_has_underlined_headings_and_indented_code():
    text = "Kelpie\n======\n\nRunning\n-------\nStart it so:\n\n    kelpie run\n\n      --now\n\n- one\n\n- two\n"
    assert cut(read_plain(text)) == [
        (["Kelpie", "Running"], "", "Start it so:\n```\nkelpie run\n\n  --now\n```\n- one\n- two")
    ]


def test_a_pdfs_heading_may_run_over_two_lines_that_are_far_apart():
    title = [("F1", 18, "Can it copy from"), ("F1", 18, ""), ("F1", 18, "other machines?")]
    content = pdf([*title, ("F1", 10, "Yes, over SSH, provided that the other machine lets it in without a password.")])
    assert cut(read_pdf(content))[0][0] == ["Can it copy from other machines?"]


def test_a_pdf_has_its_structure_from_its_type_and_loses_its_running_heads():
    def page(number, title, *lines):
        return [("F1", 9, f"The Kelpie manual {number}"), ("F1", 18, title), *lines]

    prose = ("F1", 10, "Snapshots are taken every hour, and this is how to take one now:")
    content = pdf(
        page(1, "About", ("F1", 10, "Kelpie copies files.")),
        page(2, "Running", prose, ("F1", 10, ""), ("F2", 10, "kelpie run --now")),
        page(3, "End", prose),
    )
    assert cut(read_pdf(content))[1] == (["Running"], "page=2", f"{prose[2]}\n```\nkelpie run --now\n```")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "\ufeff# Café\r\n\r\nOpen ’til late.\r\n".encode()),
        ("a.TXT", "Café\r====\rOpen ’til late.".encode()),
        ("a.html", "<h1>Café</h1><p>Open ’til late.".encode()),
        ("a.htm", '<meta charset="windows-1252"><h1>Café</h1><p>Open ’til late.'.encode("cp1252")),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    passage = Document.read(tmp_path / name).passage(0)
    assert (passage.headings, passage.text) == (["Café"], "Open ’til late.")


def test_an_excerpt_keeps_its_tables_header_and_closes_its_code():
    rows = "".join(f"| option{n} | {'what it does ' * 12} |\n" for n in range(9))
    [table] = passages_of(read_markdown(f"| Name | Use |\n|-|-|\n{rows}"))
    assert [line[:9] for line in table.excerpt([4]).splitlines()] == ["| Name | ", "…", "| option4", "…"]
    [code] = passages_of(read_markdown(INSTALL.replace("\n\nkelpie", "\nmore code here" * 50 + "\nkelpie")))
    assert code.excerpt([0, 1]).count("```") == 2


@given(st.lists(st.sampled_from(["word", "End.", "\n", "\n\n", "x" * 700, "句子。"]), max_size=60))
def test_prose_is_cut_small_and_nothing_is_lost(parts):
    text = "".join(parts)
    passages = [*passages_of(read_plain(text))]
    assert all(len(each.text) <= 530 for each in passages)
    pieces = (each.text[start:end] for each in passages for start, end, _ in each.pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
