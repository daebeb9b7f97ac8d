"""Times the commands, the screen and the Python calls by pool size, and the kernels beside their peers."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import BisectingKMeans
from sklearn.svm import LinearSVC

from benchmarks import kernels as timers
from benchmarks import screen
from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import Bench, Row, Tables, by_columns
from benchmarks.kdd import judge_files
from benchmarks.measure import Cost, protolabel, run_program, timed
from pipeline import Project
from pipeline.features.embeddings import embed
from pipeline.model.encoders.files import load_encoder
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names

(ENCODER,) = model_names(DEFAULT_ENCODER)
ENCODED_BY_PEER = 10_000
CLUSTERS = 1000
DASK_SIZES = (1000, 30_000)


def commands(bench: Bench) -> Tables:
    costs, against = defaultdict(list), defaultdict(list)
    for size in bench.sizes:
        folder = _new_project(bench, f"pool-{size}")
        found = dict(_command_costs(bench, folder, size))
        for name, cost in found.items():
            costs[name, f"{size:,}"].append(cost)
        for name, ratio in _against_the_usual_stack(bench, Project(folder), found):
            against[name, f"{size:,}"].append(ratio)
    yield "Time and peak memory, by queries in the pool", by_columns("Work", costs, lambda found: found[0])
    yield "End to end, against the usual stack", by_columns("Work", against, lambda found: found[0])


def kernels(bench: Bench) -> Tables:
    """At the largest size. The dense rows are those that `commands` encoded, cut to 256 columns."""
    size = max(bench.sizes)
    project = Project(bench.work / f"pool-{size}")
    keys = project.workspace.queries().keys(project.workspace.snapshot().pool.queries)
    banking, known = labelling_job(bench, "Banking77")
    labelled = np.random.default_rng(0).permutation(list(known))[:6000]
    examples = _vectors(banking, banking.workspace.queries().keys(labelled))
    results = {
        "tf-idf": timers.time_tfidf(keys),
        "sparse bisecting": timers.time_sparse_bisecting(keys, CLUSTERS),
        "dense bisecting": timers.time_dense_bisecting(_vectors(project, keys)[:, :256], CLUSTERS),
        "77 SVMs on 4,000 labels": timers.time_svms(examples, np.array([known[each][0] for each in labelled]), 4000),
        f"encoding {ENCODED_BY_PEER:,}": _encoding(bench, keys),
    }
    rows = [
        {"Work": name, "ratio": found["peer_seconds"] / found["seconds"], **found} for name, found in results.items()
    ]
    yield f"Kernels at {size:,} queries", rows


def growth(bench: Bench) -> Tables:
    size = 10 * max(bench.sizes)
    folder = _new_project(bench, "growth")
    steps = {
        "import": ("import", folder, "--queries", _pool_file(bench, size)),
        "features": ("features", folder),
        "select": ("select", folder, "--count", 100),
        "import labels": ("import", folder, "--labels", bench.data / "kdd2005" / "CategorizedQuerySample.txt"),
        "predict --fast": ("predict", folder, "--fast", "--output", bench.work / "predictions.tsv"),
    }
    yield f"{size:,} queries", [{"Work": name, "Cost": protolabel(*step)} for name, step in steps.items()]
    shutil.rmtree(folder)


def on_dask(bench: Bench) -> Tables:
    """Two workers on this machine add no cores, so the difference is the cost of going through Dask."""
    from distributed import LocalCluster

    folder, rows = bench.work / f"pool-{min(bench.sizes)}", []
    lines = _pool_file(bench, max(bench.sizes)).read_text(encoding="utf-8").splitlines(keepends=True)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        for size in DASK_SIZES:
            (bench.work / "input.txt").write_text("".join(lines[-size:]), encoding="utf-8")
            files = "--input", bench.work / "input.txt", "--output", bench.work / "predictions.tsv"
            predict = partial(protolabel, "predict", folder, *files)
            rows.append(
                {"Queries": size, "Local": predict(), "Dask": predict("--scheduler", cluster.scheduler_address)}
            )
    yield "Exact prediction through Dask", rows


def key_presses(bench: Bench) -> Tables:
    rows = []
    for name in present(bench, "Banking77", "Magnetic, 371"):
        project, known = labelling_job(bench, name)
        taxonomy, keys = project.workspace.snapshot().taxonomy, project.workspace.queries().keys(list(known))
        truth = {key: taxonomy.names(answer)[0] for key, answer in zip(keys, known.values(), strict=True)}
        rows.append({"Data": name, **screen.presses_per_label(Project(_copy(project.folder)), truth)})
    yield "Key presses for each of the first 400 labels", rows


def _command_costs(bench: Bench, folder: Path, size: int) -> Iterator[tuple[str, object]]:
    """In the order of a real job, so each command finds done what those before it did."""
    output, gold = (
        bench.work / "predictions.tsv",
        [part for file in judge_files(bench.data) for part in ("--gold", file)],
    )
    yield "--help", protolabel("--help")
    yield "(importing scikit-learn)", run_program(sys.executable, "-c", "import sklearn")
    yield "import", protolabel("import", folder, "--queries", _pool_file(bench, size))
    yield "label, to the first query", Cost(screen.first_prototype_seconds(_copy(folder))["seconds"])
    yield "features", protolabel("features", folder)
    yield "select, first", protolabel("select", folder, "--count", 100)
    yield (
        "import labels",
        protolabel("import", folder, "--labels", bench.data / "kdd2005/CategorizedQuerySample.txt", *gold),
    )
    yield "train", protolabel("train", folder)
    yield "predict --fast, first", protolabel("predict", folder, "--fast", "--output", output)
    yield "predict --fast, again", protolabel("predict", folder, "--fast", "--output", output)
    yield "select, again", protolabel("select", folder, "--count", 50)
    for command in ("cluster", "evaluate", "shares", "discover", "mistakes", "report", "status"):
        yield command, protolabel(command, folder)
    yield "export", protolabel("export", folder, "--output", bench.work / "labels.csv")
    yield from _occasional_commands(bench, _copy(folder))
    yield from _screen_and_python(folder)
    added = bench.work / "added.txt"
    added.write_text("".join(f"added query {number}\n" for number in range(100)))
    changed = _copy(folder)
    yield "import 100 more", protolabel("import", changed, "--queries", added)
    yield "features, after that", protolabel("features", changed)
    project = Project(changed)
    queries = project.workspace.snapshot().pool.queries
    texts = project.workspace.queries().texts(queries[:: len(queries) // 100][:100])
    project.correct({text: f"{text} corrected" for text in texts})
    yield "features, after 100 corrections", protolabel("features", changed)
    yield "predict, first", protolabel("predict", folder, "--output", output)


def _occasional_commands(bench: Bench, folder: Path) -> Iterator[tuple[str, object]]:
    made, listed = bench.work / "made", bench.data / "kdd2005" / "Categories.txt"
    shutil.rmtree(made, ignore_errors=True)
    made.mkdir()
    first, second = Project(folder).workspace.queries().texts([0, 1])
    steps = {
        "init": ("init", made / "new", "--categories", listed),
        "pack": ("pack", folder, "--output", made / "model"),
        "evaluate --against": ("evaluate", folder, "--against", made / "model"),
        "predict FILE, 1,000 queries": ("predict", made / "model", "--input", _pool_file(bench, 1000)),
        "suggest --dry-run": ("suggest", folder, "--count", 100, "--dry-run"),
        "experiment": ("experiment", folder, "--budget", 50),
        "sweep": ("sweep", folder),
        "exchange --cluto": ("exchange", folder, "--cluto", made / "matrix"),
        "backup": ("backup", folder, made / "backup"),
        "categories add": ("categories", "add", folder, "Boats"),
        "categories rename": ("categories", "rename", folder, "Boats", "Ships"),
        "categories merge": ("categories", "merge", folder, "Ships", "Living\\Travel & Vacation"),
        "correct": ("correct", folder, first, f"{first} corrected"),
        "undo": ("undo", folder),
        "forget": ("forget", folder, second),
    }
    yield from ((name, protolabel(*step)) for name, step in steps.items())


def _screen_and_python(folder: Path) -> Iterator[tuple[str, object]]:
    for name, milliseconds in screen.key_press_latency(_copy(folder)).items():
        yield f"screen: {name}", f"{milliseconds:.0f}"
    for name, seconds in screen.screen_actions(_copy(folder)).items():
        yield f"screen: {name}", Cost(seconds)
    project = Project(_copy(folder))
    project.predict(["a first call loads the model"])
    text = project.workspace.queries().texts([0])[0]
    calls = {
        "predict one text": partial(project.predict, ["cheap flights to oslo"]),
        "status": project.status,
        "select": partial(project.select, 50),
        "label": partial(project.label, text, []),
        "train": project.train,
        "evaluate": project.evaluate,
    }
    for name, call in calls.items():
        yield f"Python: {name}", Cost(timed(call)[0])


def _against_the_usual_stack(bench: Bench, project: Project, costs: dict) -> Iterator[tuple[str, str]]:
    """Starting sentence-transformers, encoding (scaled up from a sample), then BisectingKMeans, then LinearSVC."""
    snapshot, table = project.workspace.snapshot(), project.workspace.queries()
    keys = table.keys(snapshot.pool.queries)
    rows = _vectors(project, keys)
    sampled = _encoding(bench, keys)
    encoding = sampled["peer_start"] + sampled["peer_seconds"] * max(len(keys) / ENCODED_BY_PEER, 1)
    to_prototype = (
        encoding + timed(lambda: BisectingKMeans(min(CLUSTERS, len(keys) // 10), random_state=0).fit(rows))[0]
    )
    examples, classes = (
        _vectors(project, table.keys(list(snapshot.training))),
        [found[0] for found in snapshot.training.values()],
    )
    to_answers = to_prototype + timed(lambda: LinearSVC().fit(examples, classes).predict(rows))[0]
    until_trained = "import", "features", "select, first", "import labels", "train"
    for name, peer, steps in (
        ("file to first prototype", to_prototype, ("import", "label, to the first query")),
        ("file to all categorized, --fast", to_answers, (*until_trained, "predict --fast, first")),
    ):
        seconds = sum(costs[step].seconds for step in steps)
        yield name, f"{seconds:.0f} s against {peer:.0f} s: {peer / seconds:.1f}x"


def _encoding(bench: Bench, keys: list[str]) -> Row:
    texts = [keys[row] for row in np.random.default_rng(0).permutation(len(keys))[:ENCODED_BY_PEER]]
    source, output = bench.work / "texts.txt", bench.work / "vectors.npy"
    source.write_text("\n".join(texts), encoding="utf-8")
    script = Path(__file__).with_name("peer_encoder.py")
    peer = run_program(bench.peer(), "-P", script, ENCODER, source, output)  # -P: our modules would shadow its own
    encoder = load_encoder(ENCODER)
    seconds, vectors = timed(lambda: encoder.encode(texts))
    cosines = (vectors * np.load(output)).sum(axis=1)
    quality = {
        "mean cosine": float(cosines.mean()),
        "least": float(cosines.min()),
        "over 0.99": float((cosines > 0.99).mean()),
    }
    encoding, warming = map(float, peer.output.split())
    return {"seconds": seconds, "peer_seconds": encoding, "peer_start": peer.seconds - encoding - warming, **quality}


def _vectors(project: Project, keys: list[str]) -> np.ndarray:
    return embed(project.workspace, [load_encoder(ENCODER)], keys)[0].astype(np.float32)


def _new_project(bench: Bench, name: str) -> Path:
    shutil.rmtree(bench.work / name, ignore_errors=True)
    return Project.init(bench.work / name, bench.data / "kdd2005" / "Categories.txt").folder


def _copy(folder: Path) -> Path:
    """For work that would change the project."""
    copy = folder.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(folder, copy)
    os.sync()  # or the next commit would pay for writing the copy
    return copy


def _pool_file(bench: Bench, size: int) -> Path:
    """The real web queries first, then splices of them, which are good for timing only."""
    path = bench.work / f"pool-{size}.txt"
    if path.exists():
        return path
    grower = bench.data.parent / "tools" / "grow_pool.py"
    if grower.exists():
        path.write_bytes(subprocess.run([sys.executable, grower, str(size)], capture_output=True, check=True).stdout)
    else:
        real = (bench.data / "web-queries" / "queries.txt").read_text(encoding="utf-8").splitlines()
        path.write_text("\n".join(_spliced(real, size)), encoding="utf-8")
    return path


def _spliced(real: list[str], size: int) -> list[str]:
    """Stands in for `grow_pool.py`, which a download of the data does not bring."""
    pool, rng, words = dict.fromkeys(real), np.random.default_rng(0), [query.split() for query in real]
    while len(pool) < size:
        pool |= dict.fromkeys(
            " ".join(words[a][:2] + words[b][-2:]) for a, b in rng.integers(len(real), size=(size, 2))
        )
    return list(pool)[:size]
