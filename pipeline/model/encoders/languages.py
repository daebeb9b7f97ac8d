"""The languages of some texts, and the encoder that suits them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.model.encoders.names import DEFAULT_ENCODER, MIXED, MULTILINGUAL

ENGLISH, OTHERS = "English", "others"
# The English encoder's vocabulary lacks most of their characters, so beside the multilingual one it only adds noise.
UNREADABLE = {"Chinese", "Japanese", "Thai", "Laothian", "Khmer", "Burmese"}
OTHER_NAMES = {"Chineset": "Chinese"}  # the detector's name for the traditional script

# Names and misspellings pass for many languages, each rarely. These bars keep such strays out.
FEWEST_TEXTS = 2
LEAST_SHARE = 0.02  # of the texts whose language was told
LEAST_FOREIGN_OF_ALL = 0.03

MIXED_FROM_FOREIGN, MIXED_FROM_UNREADABLE = 0.2, 0.1
MULTILINGUAL_FROM_UNREADABLE = 0.7

NAMED_FROM = 0.07  # below this share, a name is often that of a similar language
LONGEST_READ = 500


@dataclass(frozen=True)
class Languages:
    shares: dict[str, float]  # among the texts whose language was told, largest first

    @property
    def encoder(self) -> str:
        unreadable = sum(share for name, share in self.shares.items() if name in UNREADABLE)
        if unreadable >= MULTILINGUAL_FROM_UNREADABLE:
            return MULTILINGUAL
        foreign = sum(share for name, share in self.shares.items() if name != ENGLISH)
        return MIXED if foreign >= MIXED_FROM_FOREIGN or unreadable >= MIXED_FROM_UNREADABLE else DEFAULT_ENCODER

    def __str__(self) -> str:
        named = {name: share for name, share in self.shares.items() if share >= NAMED_FROM and name != OTHERS}
        rest = sum(share for name, share in self.shares.items() if name not in named)
        return ", ".join(f"{name} {share:.0%}" for name, share in (named | {OTHERS: rest}).items() if share)


def languages_of(texts: Sequence[str]) -> Languages:
    starts = [text[:LONGEST_READ] for text in texts]
    names = list(map(_language, starts))
    told = Counter(filter(None, names))
    least = max(FEWEST_TEXTS, LEAST_SHARE * told.total())
    common = {ENGLISH} | {name for name, count in told.items() if count >= least}
    counts = Counter(
        name if name in common else OTHERS
        for name, text in zip(names, starts, strict=True)
        if name in common or _is_in_another_script(text)
    )
    if counts.total() - counts[ENGLISH] < LEAST_FOREIGN_OF_ALL * len(texts):
        counts = Counter({ENGLISH: counts[ENGLISH]})
    return Languages({name: count / counts.total() for name, count in counts.most_common() if count})


def _language(text: str) -> str:
    """Empty if it cannot be told."""
    import pycld2

    readable = "".join(filter(str.isprintable, text))  # the detector refuses control characters
    # Letters outside ASCII are evidence enough for a guess. Without them, most short texts are left untold.
    guess = any(each.isalpha() and not each.isascii() for each in readable)
    name, code, *_ = pycld2.detect(readable, isPlainText=True, bestEffort=guess)[2][0]
    return "" if code == "un" else OTHER_NAMES.get(name.title(), name.title().removeprefix("X_").replace("_", " "))


def _is_in_another_script(text: str) -> bool:
    letters = [] if text.isascii() else [unicodedata.name(each, "") for each in text if each.isalpha()]
    return 2 * sum(not name.startswith("LATIN") for name in letters) > len(letters)
