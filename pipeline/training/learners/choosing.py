"""The models that a project can have, by their names in the `model` setting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pipeline.data.settings import Settings
from pipeline.errors import UserError
from pipeline.numerics.linear import LinearModel
from pipeline.training.fitting import Learner
from pipeline.training.learners.linear import fit_naive_bayes, fit_vector_space
from pipeline.training.learners.transductive import fit_transductive
from pipeline.training.learners.unlabelled_rows import Unlabelled
from pipeline.training.one_vs_rest import fit_inductive_svm, fit_svm
from pipeline.training.problem import Hyperparameters, Problem

MOST_CELLS = 10_000_000


def too_many_cells(problem: Problem) -> str | None:
    """Every model but the SVM holds a number for each example and category."""
    rows, categories = problem.examples.targets.shape
    if rows * categories <= MOST_CELLS:
        return None
    most = MOST_CELLS // categories
    return f"Too large: with {categories:,} categories it takes {most:,} labels, names and keywords, not {rows:,}."


@dataclass(frozen=True)
class LinearKind:
    learner: Callable[[Settings], Learner]
    uses_embeddings: bool = True
    obstacle: Callable[[Problem], str | None] = too_many_cells


def _transductive(settings: Settings) -> Learner:
    plan = Unlabelled(settings.unlabelled_choice, settings.unlabelled_amount, settings.unlabelled_factor)
    return partial(fit_transductive, plan=plan)


LEARNERS = {
    "svm": LinearKind(lambda settings: fit_svm, obstacle=lambda problem: None),
    "inductive-svm": LinearKind(lambda settings: fit_inductive_svm, obstacle=lambda problem: None),
    "transductive-svm": LinearKind(_transductive),
    "naive-bayes": LinearKind(lambda settings: fit_naive_bayes, uses_embeddings=False),
    "vector-space": LinearKind(lambda settings: fit_vector_space),
}


def learner_for(settings: Settings) -> Learner:
    if settings.model not in LEARNERS:
        raise UserError(f'The `model` setting cannot be "{settings.model}". Choose from: {", ".join(LEARNERS)}.')
    kind = LEARNERS[settings.model]
    learner = kind.learner(settings)

    def within_limits(problem: Problem, hyperparameters: Hyperparameters) -> LinearModel:
        if obstacle := kind.obstacle(problem):
            raise UserError(f'The {settings.model} model cannot be trained. {obstacle} Set `model` to "svm".')
        return learner(problem, hyperparameters)

    return learner if learner in (fit_svm, fit_inductive_svm) else within_limits
