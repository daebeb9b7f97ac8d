"""The stage that works out where a project's model is right at a given rate."""

from dataclasses import replace

from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.features.embeddings import embed
from pipeline.model.decision import Answers
from pipeline.model.model import Model
from pipeline.model.precision import Precision
from pipeline.training.deciding.precision import CheckedAnswers, estimate_cutoffs
from pipeline.training.stage import TrainedModel

POOL_QUERIES = 3000


def with_precision(model: Model, trained: TrainedModel, fast: bool = False) -> Model:
    """The random sample informs the cutoffs alone. No answer or probability depends on it, so scores are fair."""
    workspace, snapshot = trained.workspace.scratch(), trained.snapshot
    blind = {query: answer for query, answer in snapshot.labels.blind.items() if query not in snapshot.pool.gold}

    def answers_to(queries: list[int]) -> Answers:
        keys = workspace.queries().keys(queries)
        return model.answers(keys, None if fast else embed(workspace, model.encoders, keys))

    def estimate() -> Precision:
        checked = answers_to(list(blind))
        answered, right = checked.lengths > 0, checked.share_right(indicators_of(snapshot, blind.values()))
        random = CheckedAnswers(checked.confidence[answered], right[answered])
        cutoffs = estimate_cutoffs(answers_to(_typical_queries(snapshot)), trained.classifier.held_out, random)
        return Precision(cutoffs, len(blind))

    version = snapshot.stamps["train"], blind, fast
    return replace(model, precision=trained.workspace.stages.remember("precision", version, estimate))


def _typical_queries(snapshot: Snapshot) -> list[int]:
    """Unlabelled ones, since the model is surer of those that it was trained on. A small pool may have none."""
    size = min(POOL_QUERIES + len(snapshot.training), snapshot.settings.sample_size)
    drawn = snapshot.pool.sample(size, snapshot.settings.seed).tolist()
    return [query for query in drawn if query not in snapshot.training][:POOL_QUERIES] or drawn[:POOL_QUERIES]
