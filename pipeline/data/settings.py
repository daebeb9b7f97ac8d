"""A project's settings, and the commented TOML file that holds them."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file
from pipeline.model.encoders.names import AUTOMATIC_ENCODER, DEFAULT_ENCODER
from pipeline.model.words import WordRules

SETTINGS_FILE = "protolabel.toml"
DEFAULT_LABELER = "me"
DEFAULT_STRATEGY = "adaptive"

UnlabelledChoice = Literal["top-clusters", "likely-positives", "random"]
UnlabelledAmount = Literal["pool-share", "positives"]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each description becomes the comment above its setting."""

    max_labels: Annotated[int, Meta(ge=1, description="Most categories for one query; 1 is single-label.")] = 5
    encoder: Annotated[
        str,
        Meta(min_length=1, description="auto, best, multilingual, mixed, a Hugging Face name, a folder, or none."),
    ] = AUTOMATIC_ENCODER
    chosen_encoder: Annotated[
        str, Meta(min_length=1, description="What auto stands for. protolabel sets it from the queries' languages.")
    ] = DEFAULT_ENCODER
    seed: Annotated[int, Meta(ge=0, description="The same inputs and seed give the same outputs.")] = 0
    sample_size: Annotated[
        int, Meta(ge=100, description="Pool queries that are encoded for picking, clustering and neighbours.")
    ] = 30_000
    clusters: Annotated[int, Meta(ge=0, description="Number of clusters; 0 chooses it from the pool's size.")] = 0
    stop_words: Annotated[bool, Meta(description="Leave English stop words out of tf-idf.")] = False
    stemming: Annotated[bool, Meta(description="Reduce English words to their stems for tf-idf.")] = False
    follow_traffic: Annotated[
        bool, Meta(description="Where counts differ, spend most labels where most traffic is likely to be wrong.")
    ] = True
    overlap: Annotated[
        float, Meta(ge=0, le=1, description="Share of a person's queries that someone else has labelled too.")
    ] = 0.1
    audit_share: Annotated[
        float, Meta(ge=0, le=1, description="Share of the screen's queries that are random, for an honest score.")
    ] = 0.1
    model: Annotated[
        str, Meta(description="The learner: svm, or another that `protolabel compare` marks with a star.")
    ] = "svm"
    unlabelled_choice: Annotated[
        UnlabelledChoice, Meta(description="The transductive SVM's rows: top-clusters, likely-positives or random.")
    ] = "likely-positives"
    unlabelled_amount: Annotated[
        UnlabelledAmount,
        Meta(description="Their number for a category: its pool-share, or its positives, times the factor."),
    ] = "positives"
    unlabelled_factor: Annotated[float, Meta(ge=0, description="The factor in `unlabelled_amount`.")] = 3.0

    @property
    def encoder_in_use(self) -> str:
        return self.chosen_encoder if self.encoder == AUTOMATIC_ENCODER else self.encoder

    @property
    def word_rules(self) -> WordRules:
        return WordRules(self.stop_words, self.stemming)

    def changed(self, **changes: Any) -> "Settings":
        return _checked(msgspec.structs.asdict(self) | changes, "settings")


def read_settings(project: Path) -> Settings:
    path = project / SETTINGS_FILE
    if not path.is_file():
        raise UserError(
            f"{project} is not a protolabel project. Make one with: protolabel init PROJECT --categories FILE"
        )
    try:
        return _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML: {error}. Correct it and try again.") from error


def write_settings(project: Path, settings: Settings) -> None:
    """Keeps the comments and layout of an existing file."""
    import tomlkit

    path = project / SETTINGS_FILE
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    for field in msgspec.structs.fields(Settings):
        if field.name not in document:
            document.add(tomlkit.nl()).add(tomlkit.comment(field.type.__metadata__[0].description))
        document[field.name] = getattr(settings, field.name)
    with whole_file(path) as temporary:
        temporary.write_text(tomlkit.dumps(document).lstrip(), encoding="utf-8")


def _checked(values: dict[str, Any], origin: str) -> Settings:
    # The first release wrote `weigh_counts` into every project's file, so its value is nobody's choice.
    values = {name: value for name, value in values.items() if name != "weigh_counts"}
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise UserError(
            f"Wrong value in {origin}: {str(error).replace('$.', '')}. Correct it and try again."
        ) from error
