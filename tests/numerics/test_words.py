import pytest

from pipeline.numerics.words import words_in


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("what's 5€ in us_dollars?", "what s 5 in us dollars"),
        ("müller हिन्दी", "müller हिन्दी"),
        ("取消我的提醒。", "取消 我的 提醒"),
        ("東京ホテル格安iphone15", "東京 ホテル 格安 iphone15"),
        ("ราคาตั๋วไปเชียงใหม่", "ราคา ตั๋ว ไป เชียงใหม่"),
        ("pizza🍕🍕 👍🏽❤️ 🇩🇪🇫🇷", "pizza 🍕 🍕 👍 ❤ 🇩🇪 🇫🇷"),
    ],
)
def test_words_in_any_script(text, words):
    assert words_in(text) == words.split()
