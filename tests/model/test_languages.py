import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.encoders.languages import languages_of
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names, quickest
from pipeline.normalise import query_key

ENGLISH = ["how do i change my password", "where is the nearest train station", "what is the weather like today"]
GERMAN = ["wie ändere ich mein passwort", "wo ist der nächste bahnhof", "günstige flüge nach münchen"]


@pytest.mark.parametrize(
    ("texts", "encoder"),
    [
        ([], DEFAULT_ENCODER),
        (["sku-1234", "🍕", "4711", "xj9 200"], DEFAULT_ENCODER),
        ([*ENGLISH, "café near me", "pokémon cards", "5 μm filter"], DEFAULT_ENCODER),
        (ENGLISH * 9 + GERMAN, DEFAULT_ENCODER),
        (ENGLISH * 2 + GERMAN, "mixed"),
        (["погода", "купить телефон", "авито"], "mixed"),
        (["天气", "手机", "北京 酒店", "机票"], "multilingual"),
        (["東京 ホテル", "天気", "格安航空券", "ラーメン"], "multilingual"),
        (["ราคาทอง", "ตั๋วเครื่องบิน"], "multilingual"),
        ([*ENGLISH * 6, "天气", "手机", "机票"], "mixed"),
    ],
)
def test_the_encoder_suits_the_languages(texts, encoder):
    assert languages_of(texts).encoder == encoder


@pytest.mark.parametrize(
    ("file", "language", "encoder"),
    [
        ("web-queries/queries.txt", "English", DEFAULT_ENCODER),
        ("magnetic/train.csv", "English", DEFAULT_ENCODER),
        ("banking77/train.csv", "English", DEFAULT_ENCODER),
        ("curekart/train.tsv", "English", DEFAULT_ENCODER),
        ("xsid-de/train.tsv", "German", "mixed"),
        ("xsid-ar/train.tsv", "Arabic", "mixed"),
        ("xsid-zh/train.tsv", "Chinese", "multilingual"),
    ],
)
def test_real_logs(shared_data, file, language, encoder):
    lines = (shared_data / file).read_text(encoding="utf-8").splitlines()
    separator = "," if file.endswith(".csv") else "\t"
    found = languages_of([query_key(line.split(separator)[0]) for line in lines[:: len(lines) // 2000 + 1]])
    assert (str(found).split()[0], found.encoder) == (language, encoder)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters()), max_size=5))
def test_any_texts_give_shares_that_add_up(texts):
    shares = languages_of(texts * 2).shares
    assert sum(shares.values()) == pytest.approx(1 if shares else 0)


def test_the_fast_model_reads_the_languages_of_its_preset():
    assert (quickest(model_names("mixed")),) == model_names("multilingual")
    assert (quickest(model_names("best")),) == model_names(DEFAULT_ENCODER)
