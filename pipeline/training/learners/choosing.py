"""The models that a project can have, by their names in the `model` setting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pipeline.data.settings import Settings
from pipeline.errors import UserError
from pipeline.training.fitting import Learner
from pipeline.training.learners.linear import fit_naive_bayes, fit_vector_space
from pipeline.training.learners.transductive import fit_transductive
from pipeline.training.learners.unlabelled_rows import Unlabelled
from pipeline.training.one_vs_rest import fit_svm


@dataclass(frozen=True)
class LinearKind:
    learner: Callable[[Settings], Learner]
    uses_embeddings: bool = True


def _transductive(settings: Settings) -> Learner:
    plan = Unlabelled(settings.unlabelled_choice, settings.unlabelled_amount, settings.unlabelled_factor)
    return partial(fit_transductive, plan=plan)


LEARNERS = {
    "svm": LinearKind(lambda settings: fit_svm),
    "transductive-svm": LinearKind(_transductive),
    "naive-bayes": LinearKind(lambda settings: fit_naive_bayes, uses_embeddings=False),
    "vector-space": LinearKind(lambda settings: fit_vector_space),
}


def learner_for(settings: Settings) -> Learner:
    if settings.model not in LEARNERS:
        raise UserError(f'The `model` setting cannot be "{settings.model}". Choose from: {", ".join(LEARNERS)}.')
    return LEARNERS[settings.model].learner(settings)
