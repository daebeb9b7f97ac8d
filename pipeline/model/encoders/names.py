"""What an `--encoder` setting stands for."""

from pathlib import Path

MAX_TOKENS = 128
NO_ENCODER = "none"
DEFAULT_ENCODER = "all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
AUTOMATIC_ENCODER, MULTILINGUAL, MIXED = "auto", "multilingual", "mixed"
PRESETS = {
    AUTOMATIC_ENCODER: [DEFAULT_ENCODER],  # until a project's queries call for another
    NO_ENCODER: [],
    "default": [DEFAULT_ENCODER],
    "best": ["all-mpnet-base-v2", DEFAULT_ENCODER, "intfloat/e5-small-v2"],
    MULTILINGUAL: [MULTILINGUAL_MODEL],
    MIXED: [DEFAULT_ENCODER, MULTILINGUAL_MODEL],
}
DESCRIPTIONS = {
    DEFAULT_ENCODER: "the English model (90 MB)",
    MULTILINGUAL: "a model for many languages (470 MB)",
    MIXED: "the English and the multilingual model side by side (560 MB)",
}
# The commits that the published figures were measured with. They stand wherever a name gives no `@revision`.
PINNED_COMMITS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
}


def model_names(setting: str) -> tuple[str, ...]:
    """The folders or Hugging Face repositories behind a setting. A bare name is one of sentence-transformers'."""
    names = PRESETS.get(setting.lower(), [setting])
    return tuple(name if "/" in name.partition("@")[0] else f"sentence-transformers/{name}" for name in names)


def quickest(names: tuple[str, ...]) -> str:
    """Of a preset's encoders, the one to use where speed matters most. It must still read the log's languages."""
    return max(names, key=lambda name: (name.endswith(MULTILINGUAL_MODEL), name.endswith(DEFAULT_ENCODER)))


def reads_only_english(setting: str) -> bool:
    """False for a model that protolabel knows nothing about."""
    repositories = {name.partition("@")[0] for name in model_names(setting)}
    return bool(repositories) and repositories <= set(model_names("best"))


def anchored(setting: str) -> str:
    """A setting that means the same from any working directory."""
    folder = Path(setting).expanduser()
    if setting.lower() in PRESETS:
        return setting.lower()
    return str(folder.resolve()) if folder.is_dir() else setting
