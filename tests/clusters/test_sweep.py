import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from pipeline import UserError
from pipeline.clusters.sweep import prepared


def test_correlation_is_pearsons():
    counts = np.random.default_rng(0).poisson(0.7, (6, 30)).astype(np.float32)
    rows = prepared(sparse.csr_array(counts), "correlation")
    assert rows @ rows.T == pytest.approx(np.corrcoef(counts), abs=1e-5)


def test_every_combination_is_judged_by_common_measures(demo):
    sweep = demo.clusters.sweep(clusters=[30, 5], rows=400)
    trials = {(each.representation, each.similarity, each.clusters): each for each in sweep.trials}
    assert len(trials) == 12 and (sweep.queries, sweep.labelled) == (400, 100)
    meaning, words = trials["embeddings", "cosine", 30], trials["tf-idf", "cosine", 30]
    assert meaning.embeddings_fit > words.embeddings_fit and words.tfidf_fit > meaning.tfidf_fit
    assert meaning.purity > meaning.chance_purity + 0.1
    # Over many terms a row's mean is nearly zero, so the two similarities must do about as well.
    assert trials["tf-idf", "correlation", 30].tfidf_fit == pytest.approx(words.tfidf_fit, rel=0.05)


def test_the_command_writes_a_page_and_a_csv_file_without_labels_or_an_encoder(tiny, cli):
    page, table = map(Path, cli("sweep", tiny.folder, "--clusters", 2, "--similarity", "cosine").stdout.splitlines())
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["representation"], row["purity"]) for row in rows] == [("counts", ""), ("tf-idf", "")]
    assert page.read_text(encoding="utf-8").count("<figure>") == 3
    with pytest.raises(UserError, match="Choose from counts, tf-idf"):
        tiny.clusters.sweep(representations=["embeddings"])
