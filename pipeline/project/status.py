"""Where a project stands, and what to do next. Builds nothing, so it is always quick."""

from dataclasses import dataclass
from pathlib import Path

from pipeline.data.encoder_choice import encoder_summary
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.data.state.sample_answers import unasked
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.labelling.queue import waiting_queries
from pipeline.training.summary import TrainingSummary


@dataclass(frozen=True)
class Status:
    queries: int
    occurrences: int
    categories: int
    labeled: int
    skipped: int
    queued: int
    gold: int
    judges: int
    audited: int
    sample_waiting: int  # queries of the random sample that nobody has answered
    categories_without_examples: list[str]
    imports: dict[int, str]
    encoder: str
    stale: list[str]
    trend: str | None
    coverage: str | None  # if much of the traffic fits no category
    next: str
    machine_answers: dict[str, int]  # by source


def report_path(workspace: Workspace) -> Path:
    return workspace.folder / REPORTS_FOLDER / "report.html"


def project_status(workspace: Workspace) -> Status:
    snapshot = workspace.snapshot()
    pool, labels, taxonomy = snapshot.pool, snapshot.labels, snapshot.taxonomy
    stale = [stage for stage, stamp in snapshot.stamps.items() if workspace.stages.store.stamp(stage) != stamp]
    if "report" not in stale and not report_path(workspace).exists():
        stale.append("report")
    summary = workspace.stages.store.summary("train", TrainingSummary)
    used = {category for answer in snapshot.training.values() for category in answer}
    return Status(
        queries=len(pool.queries),
        occurrences=int(pool.counts.sum()),
        categories=len(taxonomy.active),
        labeled=len(labels.combined),
        skipped=len(labels.skipped),
        queued=len(waiting_queries(workspace, snapshot)),
        gold=len(pool.gold),
        judges=len(pool.judges),
        audited=len(labels.audited & labels.combined.keys()),
        sample_waiting=len(unasked(snapshot, snapshot.random_sample)),
        categories_without_examples=list(taxonomy.names(each for each in taxonomy.active if each not in used)),
        imports={number: f"{each.kind}: {each.name}" for number, each in enumerate(pool.imports, 1) if not each.undone},
        encoder=encoder_summary(workspace),
        stale=stale,
        trend=summary.trend if summary else None,
        coverage=summary.coverage if summary else None,
        next=_next_step(snapshot, stale, summary),
        machine_answers={source: len(answers) for source, answers in snapshot.machines.by_source.items()},
    )


def _next_step(snapshot: Snapshot, stale: list[str], summary: TrainingSummary | None) -> str:
    if not len(snapshot.pool.queries):
        return "Add queries: protolabel import PROJECT --queries FILE"
    if not snapshot.taxonomy.active:
        return "Find categories: protolabel discover PROJECT, or protolabel label PROJECT"
    if not snapshot.labels.combined:
        return "Start labelling: protolabel label PROJECT"
    if stale:
        return "Bring the model and the report up to date: protolabel run PROJECT"
    if (summary and summary.has_levelled_off) or len(snapshot.labels.combined) >= len(snapshot.pool.queries):
        return "Categorize the pool: protolabel predict PROJECT --output FILE"
    return "Label more (protolabel label PROJECT), or categorize the pool (protolabel predict PROJECT --output FILE)"
