"""Scripts that have no spaces, or whose vowels and tones are combining marks."""

from unicodedata import category

import pytest

from grokview.store.search.words import indexed_form
from tests.support import Handmade


def highlighted(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("ช่วยแก้ไขระบบชำระเงินให้หน่อย", "ชำระเงิน"),
        ("ช่วยแก้ไขระบบชำระเงินให้หน่อย", "ให้"),
        ("ช่วยแก้checkoutให้หน่อย", "checkout"),
        ("ຊ່ວຍແກ້ໄຂລະບົບຈ່າຍເງິນໃຫ້ແດ່", "ຈ່າຍເງິນ"),
        ("សូមជួសជុលប្រព័ន្ធទូទាត់ប្រាក់", "ប្រព័ន្ធ"),
        ("ငွေပေးချေမှုစနစ်ကိုပြင်ပေးပါ", "စနစ်"),
        ("ང་ཚོས་བོད་ཡིག་སློབ་ཀྱི་ཡོད།", "བོད་ཡིག"),
        ("मुझे किताब चाहिए", "किताब"),
        ("⚠\ufe0fWarning", "Warning"),
    ],
)
def test_a_word_is_found_inside_a_sentence(sentence, word, made, store):
    made.turn(sentence)
    for query in (word, f'"{word}"'):
        (hit,) = store.search(query)
        assert hit.snippet == sentence
        assert highlighted(hit) == [word]


@pytest.mark.parametrize(
    "words", [("ขาว", "ข้าว", "ข่าว"), ("ការ", "កែរ"), ("བོད", "བུད"), ("काम", "कीमत")]
)
def test_a_mark_tells_words_apart(words, workspace, store):
    for word in words:
        Handmade(workspace, title=word)
    for word in words:
        assert [hit.session.title for hit in store.search(word)] == [word]


def test_the_snippet_is_of_the_word_with_the_right_marks(made, store):
    made.turn("กินข้าว" * 40 + "เสื้อสีขาว" + "ที่นี่" * 40)
    (hit,) = store.search("ขาว")
    assert highlighted(hit) == ["ขาว"]


@pytest.mark.parametrize("shift", range(3))
def test_a_snippet_parts_no_letter_from_its_marks(shift, made, store):
    made.turn("ที่" * 40 + "ก" * shift + "ขาว" + "ง" * shift + "ที่" * 80)
    (hit,) = store.search("ขาว")
    assert category(hit.snippet[1]) == "Lo"
    assert hit.snippet.endswith("ที่…")


def test_a_word_is_found_before_its_last_mark_is_typed(made, store):
    made.turn("แก้ให้หน่อย")
    assert [highlighted(hit) for hit in store.search("ให")] == [["ให้"]]
    assert store.search('"ให"') == []


def test_an_invisible_space_between_khmer_words_makes_no_difference(made, store):
    made.turn("សូម\u200bទូទាត់\u200bប្រាក់")
    assert [highlighted(hit) for hit in store.search("ទូទាត់ប្រាក់")] == [["ទូទាត់\u200bប្រាក់"]]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("parseHTTPHeader(v2Html)", " parse HTTP Header v2 Html"),
        ("HTMLParser, HTMLParser", " HTML Parser"),
        ("MAX_SIZE Word éA xéYz", ""),
        ("é 😀 toJSON", " to JSON"),
        ("a" * 63 + "B " + "c" * 64 + "D", " " + "a" * 63 + " B"),
    ],
)
def test_the_parts_of_each_name_follow_the_text_once(text, parts):
    assert indexed_form(text) == text + parts
