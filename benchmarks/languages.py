"""Accuracy on xSID in three languages, with the encoder that protolabel chooses and with each single one."""

from collections import defaultdict

from benchmarks.data_sets import DataSet, job_of, split
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import held_out
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.model.encoders.files import load_encoder
from pipeline.model.encoders.names import (
    AUTOMATIC_ENCODER,
    DEFAULT_ENCODER,
    MIXED,
    MULTILINGUAL,
    NO_ENCODER,
    model_names,
)

FOLDERS = {"German": "xsid-de", "Chinese": "xsid-zh", "Arabic": "xsid-ar"}
ENCODERS = (AUTOMATIC_ENCODER, DEFAULT_ENCODER, MULTILINGUAL, MIXED, NO_ENCODER)
LABELS = 50


def languages(bench: Bench) -> Tables:
    scores = defaultdict(list)
    for language, folder in FOLDERS.items():
        if not (bench.data / folder).is_dir():
            continue
        pool, scored = split(bench, DataSet(folder))
        names = sorted({category for row in pool + scored for category in row.categories})
        project, known = job_of(bench, f"xSID {language}", names, 1, pool, scored)
        scratch, base = project.workspace.scratch(), snapshot_for_encoding(project.workspace)
        test = held_out(base)
        for encoder in ENCODERS:
            for name in model_names(encoder):
                load_encoder(name)  # a download in the middle of a run would change its stamps
            for seed in SEEDS:
                start = with_settings(base, seed=seed, encoder=encoder)
                (later,) = simulate(scratch, start, known, "adaptive", (LABELS,))
                for labels, snapshot in ((0, start), (LABELS, later)):
                    scores[encoder, f"{language}, {labels}"].append(score_on(scratch, snapshot, test).f1)
    yield "xSID, accuracy by labels", by_columns("Encoder", scores, mean_only)
