"""The learner behind each value of the `model` setting."""

from functools import partial

from pipeline.data.settings import Settings
from pipeline.training.classifier import Learner
from pipeline.training.learners.linear import fit_naive_bayes, fit_vector_space
from pipeline.training.learners.transductive import fit_transductive
from pipeline.training.learners.unlabelled_rows import Unlabelled
from pipeline.training.one_vs_rest import fit_svm


def learner_for(settings: Settings) -> Learner:
    plan = Unlabelled(settings.unlabelled_choice, settings.unlabelled_amount, settings.unlabelled_factor)
    learners: dict[str, Learner] = {
        "svm": fit_svm,
        "transductive-svm": partial(fit_transductive, plan=plan),
        "naive-bayes": fit_naive_bayes,
        "vector-space": fit_vector_space,
    }
    return learners[settings.model]
