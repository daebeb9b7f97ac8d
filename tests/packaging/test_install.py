"""Installed outside the checkout, and run from a folder that holds a user's own pipeline.py."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
SOURCES = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "pipeline", "labeling_ui", "stores"]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*arguments, **options):
    result = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", "venv", {"base": environment}))


def install(origin, folder):
    """Returns the command. The environment borrows this one's dependencies, but not its protolabel."""
    source, environment = folder / "source", folder / "environment"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    (site_packages(environment) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    if origin == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source)
        (package,) = folder.glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "--message", "all"]):
            run(*git, *step)
        package = f"git+{source.as_uri()}"
    run(environment / "bin/python", *PIP[1:], "install", *OFFLINE, "--ignore-installed", package)
    shutil.rmtree(source)
    return environment / "bin/protolabel"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_and_the_screen_run(origin, tmp_path, browser):
    protolabel, home = install(origin, tmp_path), tmp_path / "home"
    home.mkdir()
    for name in ("pipeline", "stores", "labeling_ui"):
        (home / f"{name}.py").write_text("raise SystemExit('a file of the user was imported')")
    found = run(protolabel.with_name("python"), "-P", "-c", "import pipeline; print(pipeline.__file__)", cwd=home)
    assert Path(found).is_relative_to(tmp_path)

    run(protolabel, "demo", "demo", "--encoder", "none", cwd=home)
    assert "F1" in Path(run(protolabel, "run", "demo", cwd=home)).read_text("utf-8")

    screen = [protolabel, "label", "demo", "--no-browser", "--port", "0"]
    with subprocess.Popen(screen, cwd=home, stdout=subprocess.PIPE, text=True) as server, browser.new_page() as page:
        try:
            page.goto(server.stdout.readline().strip(), timeout=120_000)
            expect(page.locator(".query")).not_to_be_empty(timeout=120_000)
        finally:
            server.kill()
