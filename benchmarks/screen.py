"""The labelling screen's speed, in real Chromium. These functions label, so give them a copy of a project."""

import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from pipeline.labelling.desk.cards import SUGGESTIONS, Card
from pipeline.labelling.desk.finding import search_key
from pipeline.normalise import LEVEL_SEPARATOR, query_key
from pipeline.project import Project

WINDOW: Any = {"width": 1366, "height": 768}
PATIENCE_MS = 900_000
THINKING_MS = 400
PAGES = ("Label many", "Discover", "Topics", "Review", "Categories", "Team", "Machines", "Progress", "Shares", "Data")
BARE_APP = """
import streamlit as st
st.session_state["presses"] = st.session_state.get("presses", 0) + st.button("Press", shortcut="K")
st.text(st.session_state["presses"])
"""
# For each selector, the milliseconds from the next key press to the frame after its text has changed.
STOPWATCH = """(selectors) => {
  const find = (selector) => [document, ...[...document.querySelectorAll("*")].map((each) => each.shadowRoot)]
    .map((root) => root?.querySelector(selector)).find(Boolean);
  const watch = (target, condition) => new Promise((done) => {
    const before = target.textContent;
    new MutationObserver((_, observer) => {
      if (target.textContent === before || !target.matches(condition)) return;
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - window.pressed));
    }).observe(target, { subtree: true, childList: true, characterData: true, attributes: true });
  });
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true, once: true });
  window.laps = Promise.all(selectors.map(([selector, condition]) => watch(find(selector), condition)));
}"""


def key_press_latency(project_folder: Path, presses: int = 40) -> dict[str, float]:
    """95th percentiles in milliseconds, with the model learning in the background."""
    with _window() as page:
        with serving(project_folder) as url:
            page.goto(url)
            page.locator(".terms:not(:empty)").wait_for()
            laps = []
            for _ in range(presses):
                typed = _timed_press(page, "e", (".options", "*"))
                page.locator(".options li").first.click()
                saved = _timed_press(page, "Enter", (".query", ":not(:empty)"), (".status", "[data-state=saved]"))
                laps.append(typed + saved)
        with _bare_app() as url:
            page.goto(url)
            page.get_by_test_id("stText").wait_for()
            bare = [_timed_press(page, "k", ("[data-testid=stText]", "*"))[0] for _ in range(presses)]
    figures = *np.percentile(laps, 95, axis=0).tolist(), float(np.percentile(bare, 95))
    return dict(zip(("type_ahead_ms", "next_query_ms", "saved_ms", "bare_button_ms"), figures, strict=True))


def first_prototype_seconds(project_folder: Path) -> dict[str, float]:
    """From starting `protolabel label` to a query on screen."""
    with _window() as page:
        started = time.perf_counter()
        with serving(project_folder) as url:
            page.goto(url)
            page.locator(".query:not(:empty)").wait_for()
            return {"seconds": time.perf_counter() - started}


def screen_actions(project_folder: Path, words: str = "in") -> dict[str, float]:
    """Seconds to open each page for the first time, to search for `words`, and to label the hits together."""
    with _window() as page, serving(project_folder) as url:
        page.goto(url)
        page.locator(".terms:not(:empty)").wait_for()
        seconds = {f"open {name}": _seconds(lambda name=name: open_page(page, name)) for name in PAGES}
        open_page(page, "Label many")
        page.get_by_label("Search").fill(words)
        seconds["search"] = _seconds(lambda: (page.keyboard.press("Enter"), page.get_by_text("Tick all").wait_for()))
        page.get_by_text("Tick all").click()
        save = page.get_by_role("button", name="None applies")
        seconds["bulk save"] = _seconds(lambda: (save.click(), page.get_by_text("Saved: ").wait_for()))
        return seconds


def presses_per_label(project: Project, truth: dict[str, str], count: int = 400) -> dict[str, float]:
    """A person who always knows the one right category, by `query_key`. Cards of the random sample count too."""
    desk, held, presses, cards = project.desk, [], Counter[bool](), Counter[bool]()
    while cards.total() < count:
        desk.learner.catch_up()
        hand = desk.deal("benchmark", "simulated", held)
        if not hand.cards:
            break
        card, held = hand.cards[0], [each.query for each in hand.cards[1:]]
        taxonomy = project.workspace.snapshot().taxonomy
        answer = taxonomy.names([taxonomy.find(truth[query_key(card.text)])])[0]
        presses[card.blind] += len(keys_for(card, hand.categories, answer))
        cards[card.blind] += 1
        desk.save(card.query, [answer], "simulated")
    return {
        "labels": cards.total(),
        "presses_per_label": presses.total() / cards.total(),
        "with_suggestions": presses[False] / max(cards[False], 1),
        "blind": presses[True] / max(cards[True], 1),
    }


def keys_for(card: Card, categories: Sequence[str], answer: str) -> list[str]:
    """The person types the answer's last level until a digit picks it. A test replays this in Chromium."""
    if card.proposed == (answer,):
        return ["Enter"]
    names, letters = list(dict.fromkeys([*card.ranking, *categories])), _words(answer.split(LEVEL_SEPARATOR)[-1])
    spelling = " ".join(letters)
    for length in range(0 if card.ranking or len(names) <= SUGGESTIONS else 1, len(spelling) + 1):
        typed = spelling[:length]
        digit = _matching(names, typed).index(answer) + 1
        if digit <= SUGGESTIONS and not (typed and _matching(names, f"{typed}{digit}")):
            return [*typed, str(digit), "Enter"]
    return [*spelling, *["ArrowDown"] * _matching(names, spelling).index(answer), "Enter", "Enter"]


def open_page(page: Page, name: str) -> None:
    """Returns once the page has run to its end."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name, exact=True).click()
    page.get_by_role("heading", name=name).first.wait_for()
    page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()


@contextmanager
def serving(project_folder: Path) -> Iterator[str]:
    command = [Path(sys.executable).with_name("protolabel"), "label", project_folder, "--port", "0", "--no-browser"]
    with _running(command) as server:
        yield server.stdout.readline().strip()


def _matching(names: list[str], typed: str) -> list[str]:
    """As `matching` in labeling_ui/browser/matching.js, for typed words with no punctuation."""
    sought = _words(typed)

    def closeness(name: str) -> int:
        levels = name.lower().split(LEVEL_SEPARATOR)
        joined = [search_key(level) for level in levels]
        starts = all(any(word.startswith(part) for word in [*_words(name), *joined]) for part in sought)
        spelt = "".join(sought)
        kinds = levels == [typed], levels[-1] == typed, spelt in ("".join(joined), joined[-1]), spelt in joined, starts
        return (*kinds, True).index(True)

    return sorted((name for name in names if all(part in search_key(name) for part in sought)), key=closeness)


def _words(text: str) -> list[str]:
    return [search_key(word) for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text))]


def _timed_press(page: Page, key: str, *watched: tuple[str, str]) -> list[float]:
    page.wait_for_timeout(THINKING_MS)
    page.evaluate(STOPWATCH, [list(each) for each in watched])
    page.keyboard.press(key)
    return page.evaluate("window.laps")


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


@contextmanager
def _window() -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=WINDOW)
        page.set_default_timeout(PATIENCE_MS)
        yield page


@contextmanager
def _bare_app() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "bare.py")
        script.write_text(BARE_APP)
        command = [sys.executable, "-u", "-m", "streamlit", "run", script, "--browser.gatherUsageStats=false", *options]
        with _running(command) as server:
            yield next(line.split()[-1] for line in server.stdout if "URL:" in line)


@contextmanager
def _running(command: list[Any]) -> Iterator[Any]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.kill()
