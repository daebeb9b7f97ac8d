"""What the tests run in other processes. Each reports a step's number once the product has acknowledged it."""

import itertools
import resource
import time

from pipeline import Project, StoreError

CATEGORIES = ["Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains"]
BATCH = 40


def batch(name, step):
    return [f"{name} step{step} row{row}" for row in range(BATCH)]


def save(project, name, step):
    project.label("cheap flights", [CATEGORIES[step % 3]], f"{name} {step}")


def import_two_files(project, name, step):
    texts = batch(name, step)
    labels = project.folder.parent / f"{name}.tsv"
    labels.write_text("".join(f"{text}\t{CATEGORIES[0]}\n" for text in texts[:2]))
    project.import_data(queries=texts, labels=labels)


def run_stages(project, name, step):
    save(project, name, step)
    project.configure(seed=project.settings.seed + 1)  # makes every stage stale
    project.select(2)
    project.predict_to(project.folder.parent / "predictions.tsv")


def forget(project, name, step):
    save(project, name, step)
    project.import_data(queries=[f"secret {name} {step}"])
    project.forget([f"secret {name} {step}"])


def back_up(project, name, step):
    project.backup(project.folder.parent / "backups" / f"{name} {step}")


def write_for_ever(project, name, step):
    with project.workspace.work.write():
        (project.folder.parent / "writing").touch()
        time.sleep(600)


def repeat(pipe, folder, action, name, steps=None, file_limit=None):
    """Sends "ready", each finished step, and at the end None or the message of a StoreError."""
    project = Project(folder)
    if file_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    pipe.send("ready")
    try:
        for step in itertools.islice(itertools.count(), steps):
            action(project, name, step)
            pipe.send(step)
    except StoreError as error:
        pipe.send(str(error))
    else:
        pipe.send(None)
