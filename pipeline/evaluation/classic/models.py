"""Every model that `compare` knows, by name."""

from dataclasses import asdict
from functools import partial

from pipeline.errors import UserError
from pipeline.evaluation.classic import estimators, kernel_svms
from pipeline.evaluation.classic.coarse_to_fine import coarse_to_fine, has_no_levels
from pipeline.evaluation.classic.interface import ComparedModel, Fit, Predictor, Training, with_decision
from pipeline.evaluation.classic.waiting_time import waiting_time
from pipeline.training.classifier import train_classifier
from pipeline.training.learners.choosing import LEARNERS, learner_for

# The features with an encoder, and without one.
BLENDED = "embeddings + tf-idf", "tf-idf"
DENSE = "embeddings", "tf-idf, reduced by SVD"
TFIDF = "tf-idf", "tf-idf"
SUBSTRINGS = "substrings", "substrings"


def _linear(name: str, training: Training) -> Predictor:
    """Exactly the classifier that the project has with this `model` setting."""
    settings, problem = training.settings.changed(model=name), training.problem
    tuned = asdict(training.hyperparameters)
    classifier = train_classifier(problem, settings.max_labels, settings.seed, learner_for(settings), tuned)
    return lambda queries: classifier.indicators(queries.views)


def _vector_space_and_bayes(training: Training) -> Predictor:
    one, other = _linear("vector-space", training), _linear("naive-bayes", training)
    return lambda queries: one(queries) & other(queries)


def _kernel_svm(similarity: kernel_svms.Similarity, features: tuple[str, str]) -> ComparedModel:
    return ComparedModel(with_decision(partial(kernel_svms.kernel_svm, similarity)), *features, kernel_svms.too_large)


def _estimator(features: tuple[str, str], *scorers: Fit) -> ComparedModel:
    return ComparedModel(with_decision(*scorers), *features, estimators.too_large)


MODELS = {
    **{
        name: ComparedModel(partial(_linear, name), *(BLENDED if kind.uses_embeddings else TFIDF), kind.obstacle)
        for name, kind in LEARNERS.items()
    },
    "rbf-svm": _kernel_svm(kernel_svms.rbf, BLENDED),
    "polynomial-svm": _kernel_svm(kernel_svms.polynomial, BLENDED),
    "spectrum-svm": _kernel_svm(kernel_svms.spectrum, SUBSTRINGS),
    "boundrange-svm": _kernel_svm(kernel_svms.boundrange, SUBSTRINGS),
    "gaussian": _estimator(DENSE, *(partial(estimators.gaussian, smoothing) for smoothing in (0.3, 3, 30))),
    "nearest-neighbours": _estimator(
        ("embeddings", "tf-idf"), *(partial(estimators.nearest_neighbours, count) for count in (5, 15, 45))
    ),
    "network": _estimator(DENSE, estimators.network),
    "vector-space-and-bayes": ComparedModel(_vector_space_and_bayes, *BLENDED),
    "coarse-to-fine": ComparedModel(with_decision(coarse_to_fine), *BLENDED, has_no_levels),
    "waiting-time": ComparedModel(with_decision(waiting_time), "word counts", "word counts", estimators.too_large),
}


def find_model(name: str) -> ComparedModel:
    if name not in MODELS:
        raise UserError(f'There is no model "{name}". Choose from: {", ".join(MODELS)}.')
    return MODELS[name]


def require_linear(name: str) -> None:
    find_model(name)
    if name not in LEARNERS:
        raise UserError(
            f"{name} is for comparison only: it is not linear in the project's features, as predict and the screen "
            f"need. Use one of: {', '.join(LEARNERS)}."
        )
