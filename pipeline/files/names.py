"""The column names that are recognised, and the names and markers in the files we write."""

import re

from pipeline.normalise import query_key

QUERY = "query"
CATEGORIES = "categories"
STATUS = "status"
LABELER = "labeler"
COUNT = "count"
ANSWERED_BY = "answered_by"

LABELED = "labeled"
NONE_APPLIES = "none applies"
SKIPPED = "skipped"
PEOPLE = "people"
MODEL = "model"

NONE_MARKER = "(none)"  # stands where a category would

# Best first: an Ads report has both the search term and the keyword that it matched.
TEXT_NAMES = (
    {"query", "queries", "top queries", "search term", "search terms", "search query", "search queries", "query text"},
    {"text", "texts"},
    {"keyword", "keywords", "term", "phrase", "search", "utterance", "sentence", "question", "message"},
)
# Best first: impressions come nearer than clicks to how often something was searched for.
COUNT_NAMES = (
    *("count", "counts", "frequency", "freq", "occurrences", "searches", "total searches", "total unique searches"),
    *("search volume", "avg monthly searches", "volume", "impressions", "impr", "clicks", "hits"),
)
LABELER_NAMES = {"labeler", "labeller", "annotator", "labeled by", "labelled by"}

_LABEL_NAME = re.compile(r"(sub ?)*(category|categories|labels?|tags?|class|classes|intents?|topics?)|level")
_ORDINAL = re.compile(r"\d+|\b(primary|secondary|tertiary|main|first|second|third|other)\b")


def column_key(name: str) -> str:
    """`Search_Term`, `searchTerm` and ` search term:` are one name."""
    return " ".join(re.findall(r"[^\W_]+", query_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]))))


def family(name: str) -> str:
    """What `Category 1`, `category_2` and `Secondary category` have in common."""
    return " ".join(_ORDINAL.sub("", column_key(name)).split())


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(family(name).removesuffix(" name")))


def is_recognised(name: str) -> bool:
    key = column_key(name)
    return any(key in names for names in (*TEXT_NAMES, COUNT_NAMES, LABELER_NAMES)) or is_label_name(name)
