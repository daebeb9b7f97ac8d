"""Each proposal's members in the whole pool, as a table."""

import numpy as np

from pipeline.clusters.discovery.new_categories import NewCategories
from pipeline.clusters.discovery.survey import Survey
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.files.read.proposals import PROPOSAL_COLUMNS
from pipeline.files.write.sheets import Column, Sheet
from pipeline.numerics.vectors import nearest_row
from pipeline.partitions import PARTITION_SIZE
from pipeline.progress import in_chunks


def member_sheets(survey: Survey, found: NewCategories) -> list[Sheet]:
    """Queries outside the survey are encoded, and join the nearest group, whether or not it is proposed."""
    workspace, snapshot = survey.workspace, survey.snapshot
    answered = [query for query, answer in snapshot.training.items() if answer]
    rest = np.setdiff1d(snapshot.pool.queries, [*survey.queries, *answered])[: None if found.proposals else 0]
    groups, sample, quiet = np.empty(len(rest), int), load_sample(workspace, snapshot), workspace.scratch()
    for rows in in_chunks(workspace.progress, "Placing the other queries", len(rest), PARTITION_SIZE):
        groups[rows] = nearest_row(views_of_queries(quiet, snapshot, sample, rest[rows]).geometry, found.centres)
    texts, names = [], []
    for number, proposal in enumerate(found.proposals):
        members = np.concatenate([proposal.members, rest[groups == number]])
        texts += workspace.queries().texts(members)
        names += [proposal.name] * len(members)
    return [
        Sheet([Column(name, "string", cells) for name, cells in zip(PROPOSAL_COLUMNS, (texts, names), strict=True)])
    ]
