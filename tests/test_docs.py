import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import msgspec
import pytest

from pipeline import Model
from pipeline.cli import protolabel
from pipeline.data.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
INTRODUCTION = """# Commands

Data goes to standard output, and progress and notes to standard error. A mistake gives one line that names the cause,
and a non-zero exit. A stage first runs any stale stage before it. This page is generated from `--help`.
"""


def commands(group=protolabel, path="protolabel"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def command_reference():
    sections = [INTRODUCTION]
    for path, command in commands():
        context = click.Context(command, info_name=path, terminal_width=110, show_default=True, help_option_names=[])
        sections.append(f"## {path.removeprefix('protolabel ')}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text(encoding="utf-8") == command_reference()


@pytest.mark.parametrize("page", [DOCS / "tutorial.md", ROOT / "tests/fixtures/tutorial-1.0.md"], ids=["today", "1.0"])
def test_the_tutorial_runs(tmp_path, command, page):
    environment = os.environ | {"PATH": f"{Path(command).parent}{os.pathsep}{os.environ['PATH']}"}
    for program, language in ((["bash", "-e", "-c"], "sh"), ([sys.executable, "-c"], "python")):
        script = examples(page, language)
        done = subprocess.run([*program, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "Food\\Recipes" in (tmp_path / "log-categorized.csv").read_text(encoding="utf-8")
    assert (tmp_path / "tickets.csv").exists()


def test_the_short_program_answers_as_the_model_does(packed_demo, tiny, tmp_path):
    tiny.pack(tmp_path / "words.zip")
    texts = ["Hotels in  LISBON", "puppy food", "ＴＡＸ refund 😀", "?", "word " * 200]
    allowed = {"numpy", "onnxruntime", "tokenizers", *sys.stdlib_module_names}
    program = examples(DOCS / "shipping.md", "python")
    assert {name.split()[0] for line in re.findall(r"import (.*)", program) for name in line.split(", ")} <= allowed
    for packed in (packed_demo, tmp_path / "words.zip"):
        printed = subprocess.check_output(
            [sys.executable, "-X", "utf8", "-c", program, packed], input="\n".join(texts).encode()
        )
        expected = [
            dict(zip(each.categories, each.probabilities, strict=True)) for each in Model.load(packed).predict(texts)
        ]
        assert list(map(json.loads, printed.splitlines())) == [pytest.approx(each, abs=2e-3) for each in expected]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_options_in_the_docs_exist(page):
    options = {path: {name for each in command.params for name in each.opts} for path, command in commands()}
    code = "\n".join(re.findall(r"```.*?```|`[^`]*`", page.read_text(encoding="utf-8"), re.DOTALL))
    for line in re.findall(r"(?:^|`|\$ )(protolabel [a-z][^`#|\n]*)", code, re.MULTILINE):
        matching = [
            path for path in options if f"{line} ".startswith(f"{path} ") or path.startswith(f"{line.strip()} ")
        ]
        assert matching, line
        assert set(re.findall(r"--[a-z-]+", line)) <= options[matching[0]] | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_listed_with_its_default():
    page = (DOCS / "settings.md").read_text(encoding="utf-8")
    for name, default in msgspec.structs.asdict(Settings()).items():
        assert f"| `{name}` | `{json.dumps(default)}` |" in page


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(command_reference(), encoding="utf-8")
