"""The screen reaches the project through its facade only, and speaks of its own controls."""

import ast
import re
from pathlib import Path

import pytest

from labeling_ui.wording import in_page_words

ROOT = Path(__file__).parents[2]
COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|protolabel [a-z]+( PROJECT|`| --)")
# Where the messages that a page can show come from.
SHOWN = ("data/edits", "files/read", "files/columns", "features", "labelling", "evaluation/held_out.py")


def nodes(*places):
    for place in places:
        for path in [ROOT / place] if place.endswith(".py") else (ROOT / place).rglob("*.py"):
            yield from ((path.name, node) for node in ast.walk(ast.parse(path.read_bytes())))


def test_the_screen_imports_only_the_facade():
    modules = [(file, node.module) for file, node in nodes("labeling_ui") if isinstance(node, ast.ImportFrom)]
    modules += [
        (file, each.name) for file, node in nodes("labeling_ui") if isinstance(node, ast.Import) for each in node.names
    ]
    ours = [(file, module) for file, module in modules if module.split(".")[0] in ("pipeline", "stores")]
    assert ours
    assert [each for each in ours if not re.fullmatch(r"pipeline(\.project(\.\w+)*)?", each[1])] == []


def test_the_screen_never_touches_the_workspace():
    assert [file for file, node in nodes("labeling_ui") if getattr(node, "attr", "") == "workspace"] == []


def test_no_message_names_a_command_or_an_option_on_a_page():
    found = list(nodes(*(f"pipeline/{place}" for place in SHOWN)))
    docstrings = {node.value for _, node in found if isinstance(node, ast.Expr)}
    texts = [node.value for _, node in found if isinstance(node, ast.Constant) and node not in docstrings]
    messages = [text.replace('"', "") for text in texts if isinstance(text, str) and COMMAND_LINE.search(text)]
    assert messages
    assert [text for text in map(in_page_words, messages) if COMMAND_LINE.search(text)] == []


@pytest.mark.parametrize("message", ['There is no category "--encoding".', "Saved: “ls --date” → Linux"])
def test_peoples_own_text_is_not_reworded(message):
    assert in_page_words(message) == message
