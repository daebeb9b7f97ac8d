"""Where words begin and end, for the model, cluster terms and search. Python and Arrow both read these classes."""

import re

EMOJI_STYLES = "\ufe0e\ufe0f\U0001f3fb-\U0001f3ff"  # as text, as a picture, and skin tones
# With those: spaces, punctuation and currency signs. Combining marks belong to their words.
SEPARATORS = (
    "\\x00-/:-@\\[-`{-\xbf\xd7\xf7\u0589\u05be\u060c\u061b\u061f\u06d4\u0964\u0965\u0f0b\u0f0d\u104a\u104b\u1361-\u1368"
    f"\u17d4\u2000-\u206f\u20a0-\u20cf\u3000-\u3004\u3008-\u3020\u30fb\ufeff\ufffd{EMOJI_STYLES}"
)
# Symbols, emoji and Chinese characters: each means something alone.
SIGNS = "\u2190-\u2bff\u3400-\u9fff\uf900-\ufaff\U0001f000-\U0001f3fa\U0001f400-\U0001faff\U00020000-\U0003ffff"
# With those: Thai, Lao, Burmese, Khmer and kana.
UNSPACED = f"[{SIGNS}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff]+"

WORD = re.compile(f"[^{SEPARATORS}]+")


def words_in(text: str) -> list[str]:
    return WORD.findall(text if text.isascii() else spaced(text))


def spaced(text: str) -> str:
    """With spaces around each emoji, and between the words of scripts that are written without any."""
    return re.sub(UNSPACED, _spaced_run, text)  # compiled on first use, since wide classes are slow to compile


def _spaced_run(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker  # most logs never need its dictionaries

    return f" {' '.join(WordBreaker(run[0], 'und'))} "
