import multiprocessing
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

import pytest

from tests.safety import workers

# Workers are forked from a process that has imported all this and opened no store, so they are at work at once.
WARM = ["pytest", "pipeline.project", "pyarrow.compute", "pyarrow.csv", "tomlkit", "tests.safety.workers"]


@dataclass
class Worker:
    process: multiprocessing.Process
    pipe: Connection

    def reports(self):
        """Everything that it has yet to say, up to its end."""
        said = []
        with suppress(EOFError):
            while True:
                said.append(self.pipe.recv())
        self.process.join()
        return said

    def kill(self):
        self.process.kill()
        return self.reports()


@pytest.fixture
def start():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(WARM)
    started = []

    def start_worker(*arguments, **options):
        ours, theirs = context.Pipe(duplex=False)
        started.append(context.Process(target=workers.repeat, args=(theirs, *arguments), kwargs=options))
        started[-1].start()
        theirs.close()
        assert ours.recv() == "ready"
        return Worker(started[-1], ours)

    yield start_worker
    for process in started:
        process.kill()
        process.join()


@pytest.fixture(scope="session")
def labelers():
    """Who has answered the workers' query: one name for each of their saves."""
    return lambda project: set(project.workspace.snapshot().labels.standing(0))
