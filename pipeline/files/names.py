"""The column names that are recognised, and the names and markers in the files we write."""

import re
from functools import lru_cache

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
UNSURE = "unsure"

NONE_MARKER = "(none)"  # stands where a category would
ANNOTATION = "annotation: "  # starts the heading of what people answered in a labelling tool

FASTTEXT_EXTENSIONS = (".ft", ".fasttext")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Search_Term`, `searchTerm` and ` search term:` are one name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200].removeprefix(ANNOTATION))
    return " ".join(re.findall(r"[^\W_]+", query_key(spaced)))


def keys(listing: str) -> frozenset[str]:
    return frozenset(map(column_key, listing.split(",")))


# Best first: an Ads report has both the search term and the keyword that it matched.
TEXT_NAMES = (
    keys(
        "query, queries, top queries, search term, search terms, search query, search queries, query text, "
        "suchbegriff, suchanfrage, suchanfragen, häufigste suchanfragen, requête, requêtes, terme de recherche, "
        "requêtes les plus fréquentes, consulta, consultas, consultas principales, término de búsqueda, "
        "termo de pesquisa, principais consultas, termine di ricerca, query più frequenti, zoekterm, zoekopdracht, "
        "поисковый запрос, популярные запросы, 上位のクエリ, 検索語句, 热门查询, 搜索字词, 인기 검색어"
    ),
    keys("text, texts"),
    keys("keyword, keywords, term, phrase, search, utterance, sentence, question, message"),
)
VOLUME_NAMES = keys(
    "search volume, avg monthly searches, monthly searches, volume, vol, suchvolumen, volumen, volume de recherche"
)
# Best first: impressions come nearer than clicks to how often something was searched for.
COUNT_NAMES = (
    keys("count, counts, frequency, freq, occurrences, anzahl, häufigkeit, fréquence, frecuencia, количество"),
    keys("searches, search count, query count, total count, event count, suchen, recherches, búsquedas"),
    VOLUME_NAMES,
    keys(
        "impressions, impr, impressionen, impresiones, impressões, impressioni, vertoningen, wyświetlenia, "
        "показы, 表示回数, 展示次数, 노출수"
    ),
    keys("clicks, klicks, clics, cliques, clic, klikken, kliknięcia, клики, クリック数, 点击次数, 클릭수"),
    keys("hits, events, sessions, visits, views, pageviews, users, cnt"),
)
LABELER_NAMES = keys("labeler, labeller, annotator, labeled by, labelled by")

_RECOGNISED = frozenset[str]().union(*TEXT_NAMES, *COUNT_NAMES[:-1], {"hits"}, LABELER_NAMES)
_LABEL_NAME = re.compile(
    r"(sub ?|sous |unter)*(category|categories|labels?|tags?|class|classes|intents?|topics?"
    r"|kategorie|catégorie|categor[ií]a)|level"
)
_LEVEL_NAME = re.compile(r"(tier|level|lvl|ebene|niveau|nivel|livello) ?\d")
_ORDINAL = re.compile(r"\d+|\b(primary|secondary|tertiary|main|first|second|third|other)\b")


def mentions(name: str, phrases: frozenset[str]) -> bool:
    """Whether a heading holds one of these as whole words, as `Last 28 days Impressions` holds `impressions`."""
    padded = f" {column_key(name)} "
    return any(f" {phrase} " in padded for phrase in phrases)


def family(name: str) -> str:
    """What `Category 1`, `category_2` and `Secondary category` have in common."""
    return " ".join(_ORDINAL.sub("", column_key(name)).split())


def is_text_name(name: str) -> bool:
    return any(column_key(name) in tier for tier in TEXT_NAMES)


def is_count_name(name: str) -> bool:
    return any(column_key(name) in tier for tier in COUNT_NAMES)


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(family(name).removesuffix(" name")) or _LEVEL_NAME.fullmatch(column_key(name)))


def is_recognised(name: str) -> bool:
    return column_key(name) in _RECOGNISED or is_label_name(name)


def is_exported_answer(name: str) -> bool:
    """Whether we head a column of categories so."""
    return name == CATEGORIES or name.startswith("category_") and name.removeprefix("category_").isdigit()
