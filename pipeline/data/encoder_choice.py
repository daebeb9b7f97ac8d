"""Keeps the automatic encoder suited to the pool's languages, and says what was chosen."""

from pipeline.data.settings import SETTINGS_FILE, write_settings
from pipeline.data.workspace import Workspace
from pipeline.model.encoders.languages import Languages, languages_of
from pipeline.model.encoders.names import AUTOMATIC_ENCODER, DEFAULT_ENCODER, DESCRIPTIONS, reads_only_english

QUERIES_READ = 2000


def pool_languages(workspace: Workspace) -> Languages:
    """From queries spread evenly over the pool, so that the seed has no say."""
    snapshot = workspace.snapshot()
    queries = snapshot.pool.queries

    def tell() -> Languages:
        spread = queries[:: len(queries) // QUERIES_READ + 1]
        return languages_of(workspace.queries().keys(spread) if len(spread) else [])

    return workspace.stages.remember("languages", (snapshot.pool.membership, snapshot.corrections), tell)


def choose_encoder(workspace: Workspace) -> bool:
    """Records the encoder that suits the pool, unless the user has named one. Says whether that was a change."""
    if workspace.settings.encoder != AUTOMATIC_ENCODER:
        return False
    suited, settings = pool_languages(workspace).encoder, workspace.settings
    if is_change := suited != settings.chosen_encoder:
        write_settings(workspace.folder, settings.changed(chosen_encoder=suited))
    return is_change


def encoder_news(workspace: Workspace) -> list[str]:
    """Chooses again after an import. There is news if the choice changed, or if the user's does not suit the pool."""
    if choose_encoder(workspace) or _is_unsuited(workspace):
        return [f"Encoder: {encoder_summary(workspace)}"]
    return []


def encoder_summary(workspace: Workspace) -> str:
    setting, languages = workspace.settings.encoder, pool_languages(workspace)
    found = f" ({languages})" if languages.shares else ""
    if setting == AUTOMATIC_ENCODER:
        return f"{languages.encoder}, {DESCRIPTIONS[languages.encoder]}, chosen for the queries' languages{found}."
    if _is_unsuited(workspace):
        return (
            f"{setting}, which reads only English, though the queries are in other languages too{found}. To have one "
            f'chosen for them, set encoder = "{AUTOMATIC_ENCODER}" in {SETTINGS_FILE}, or on the Data page.'
        )
    return f"{setting}, as set in {SETTINGS_FILE}."


def _is_unsuited(workspace: Workspace) -> bool:
    setting = workspace.settings.encoder
    is_english = setting != AUTOMATIC_ENCODER and reads_only_english(setting)
    return is_english and pool_languages(workspace).encoder != DEFAULT_ENCODER
