"""Search, word rules and checks in scripts that join their words."""

import pytest

from greenroom.core.keywords import Keywords, terms
from greenroom.core.labels import PUBLIC
from greenroom.features.memory.recall import Query
from greenroom.features.memory.search.searcher import Searcher
from greenroom.features.style.settings import StyleSettings
from greenroom.gate import writing
from greenroom.loop.erasure.eraser import Echo
from tests.mind.test_store import store
from tests.support.embedders import NoEmbedder

NOTES = {
    "绿茶": "我喜欢喝绿茶",
    "下雨了吗": "明天要下雨",
    "猫はどこ": "猫が好きです",
    "postgres": "我们用Postgres存数据",
    "도서관은 어디예요": "내일 도서관에서 만나요",
    "กาแฟ": "ฉันชอบดื่มกาแฟตอนเช้า",
    "किताब": "मेरी किताब मेज़ पर है",
}


async def test_a_text_is_found_by_a_word_within_it_and_by_no_other(database):
    store(database, *NOTES.values(), "कुतुब मीनार")
    for query, note in NOTES.items():
        matches = await Searcher(database, NoEmbedder()).search("wren", Query(query, PUBLIC), 0)
        assert [match.memory.text for match in matches] == [note]


@pytest.mark.parametrize(
    ("topic", "naming", "other"),
    [
        ("股票", "最近股票跌得厉害。", "这股，票不好买。"),
        ("野球", "昨日の野球は面白かった。", "野原で球を投げた。"),
        ("주식", "요즘 주식이 많이 올랐어요.", "주말에 식사해요."),
        ("차", "차를 샀어요.", "자동차 말고 기차요."),
        ("대통령 선거", "대통령선거가 다가와요.", "대통령이 왔어요."),
        ("การเมือง", "ฉันไม่ชอบการเมืองเลย", "ฉันชอบเมืองนี้"),
        ("bitcoin", "我昨天买了Bitcoin和黄金。", "我买了bitcoinage。"),
        ("चुनाव", "कल चुनाव है।", "चीन वा"),
        ("انتخابات", "ماذا عن الانتخابات؟", "ماذا عن الطقس؟"),
    ],
)
def test_an_avoided_topic_is_found_inside_a_run_of_letters(topic, naming, other):
    style = StyleSettings(avoid_topics=[topic])
    assert (style.avoids(naming), style.avoids(other)) == (True, False)


def test_a_list_may_be_typed_with_the_commas_of_its_script():
    assert StyleSettings(avoid_words="股票，彩票、赌博").avoid_words == ("股票", "彩票", "赌博")


def test_such_commas_part_a_list_in_brackets_too():
    assert StyleSettings(avoid_topics=["政治，股票", "crypto"]).avoids("今天的股票涨了很多。")
    assert StyleSettings(avoid_words=["便宜、打折"]).avoid_words == ("便宜", "打折")
    assert StyleSettings(avoid_words=["亲，您好", "便宜"]).avoid_words == ("亲，您好", "便宜")


def test_question_words_are_no_terms():
    assert terms("请问怎么退款呢") == terms("退款")


def test_a_latin_interest_is_found_between_chinese_letters():
    assert Keywords(["python"]).points("我用Python写了一个爬虫") > 0


@pytest.mark.parametrize(
    ("post", "answer"),
    [
        (
            "我们昨天把数据库迁移到了新的服务器上结果备份全部失效了",
            "备份全部失效了？先别动旧服务器，上面也许还有快照。",
        ),
        (
            "昨日データベースを新しいサーバーに移したらバックアップが全部壊れてしまいました",
            "新しいサーバーの権限を確認しましたか。古い方はまだ消さないでください。",
        ),
        ("เมื่อวานเราย้ายฐานข้อมูลไปยังเครื่องใหม่แล้วข้อมูลสำรองก็เสียทั้งหมด", "ลองตรวจสอบสิทธิ์ของฐานข้อมูลก่อน อย่าเพิ่งลบเครื่องเก่า"),
    ],
)
def test_copying_and_repeating_are_seen_without_spaces(post, answer):
    assert writing.echo(f"{answer[:3]}{post[2:]}{answer[-2:]}", [post])
    assert writing.filler(post * 3) == "it repeats itself"
    assert not writing.echo(answer, [post])
    assert not writing.filler(answer)
    assert Echo.of([post]).is_quoted_in(answer[:4] + post[3:])


async def test_a_whole_sentence_of_few_letters_is_not_too_short(open_town):
    town = open_town({"approval": "auto"})
    texts = ["先把旧的硬盘留着，别急着删。", "好的。", "好的。"]
    await town.meet(town.subject("怎么办？"), answers=[{"tool": "say", "content": texts[0]}])
    await town.meet(town.subject("然后呢？"), answers=[{"tool": "say", "content": text} for text in texts[1:]])
    assert [action.state for action in town.theatre.actions(tool="say")] == ["published", "blocked", "blocked"]
