"""A real endpoint. Its model is far too small to label well, so this checks the protocol and not the answers."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

KEY = "test-key"
STARTING_SECONDS = 120


@pytest.fixture
def llama_server(tmp_path):
    program, model = shutil.which(os.environ.get("LLAMA_SERVER", "llama-server")), os.environ.get("LLAMA_MODEL", "")
    if not program or not Path(model).is_file():
        (pytest.fail if "LLAMA_SERVER" in os.environ else pytest.skip)(
            "needs llama-server, and a GGUF file in LLAMA_MODEL"
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --ctx-size 4096 --parallel 1 --threads 1 --no-warmup"
    log, url = tmp_path / "llama.log", f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        process = subprocess.Popen([program, "--model", model, *options.split()], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + STARTING_SECONDS
        while not _is_ready(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"{url}/v1"
    finally:
        process.kill()
        process.wait()


def _is_ready(url):
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/health"):
        return True
    return False


def test_labelling_through_llama_cpp(cli, tiny, llama_server, answers_of, monkeypatch):
    tiny.configure(max_labels=1)
    tiny.label("hotels in rome", ["Living\\Travel"])
    arguments = "suggest", tiny.folder, "--count", 3, "--endpoint", llama_server, "--model", "smol", "--timeout", 300
    assert "No key was sent" in cli(*arguments, fails=True).stderr
    monkeypatch.setenv("PROTOLABEL_API_KEY", KEY)
    assert "Stored 3 answers by smol." in cli(*arguments).stderr
    answers = answers_of(tiny, "smol")
    assert len(answers) == 3 and any(answers.values())
    assert tiny.status().labeled == 1 and "smol" in tiny.train().machines
