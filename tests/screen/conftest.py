import subprocess
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect

from benchmarks.screen import WINDOW, open_page
from pipeline.project.demo import make_demo

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Server:
    process: subprocess.Popen
    url: str

    @property
    def port(self):
        return int(self.url.split("/")[2].rsplit(":", 1)[1])


@dataclass
class Person:
    page: Page

    @property
    def query(self):
        """Waits for a card, and for as long as it takes to read one."""
        self.page.locator(".query:not(:empty)").wait_for()
        self.page.wait_for_timeout(170)
        return self.page.locator(".query").text_content()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def label(self, words):
        """Finds a category by typing, saves it, and returns the query that was on screen."""
        query = self.query
        self.page.keyboard.type(words)
        self.press("Enter", "Enter")
        expect(self.page.locator(".query")).not_to_have_text(query)
        return query

    def sees_status(self, state):
        expect(self.page.locator(".status")).to_have_attribute("data-state", state)

    def sees(self, text):
        expect(self.page.get_by_text(text, exact=True).first).to_be_visible()

    def open(self, name):
        open_page(self.page, name)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.press("Enter")

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.locator("h2").first.click(force=True)  # closes the list


@pytest.fixture
def serve(command, tmp_path):
    """Starts `protolabel label`. No server may have written a traceback by the end of the test."""
    started, log = [], tmp_path / "server.log"

    def start(folder, *options, port=0, **popen):
        arguments = [command, "label", folder, "--no-browser", "--port", str(port), *options]
        with log.open("a") as errors:
            started.append(subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=errors, text=True, **popen))
        return Server(started[-1], started[-1].stdout.readline().strip())

    yield start
    for process in started:
        process.kill()
        process.communicate()
    assert not started or "Traceback" not in log.read_text()


@pytest.fixture
def visit(browser):
    """Opens a browser of its own. No page may have asked another host for anything, or met a script error."""
    contexts, faults = [], []

    def open_(url, **options):
        contexts.append(browser.new_context(viewport=WINDOW, **options))
        page, home = contexts[-1].new_page(), "/".join(url.split("/")[:3])
        page.set_default_timeout(PATIENCE_MS)
        own = home + "/", "blob:", "data:"
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        return Person(page)

    yield open_
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def example(tmp_path):
    """The built-in example without an encoder, which keeps each server light."""
    return make_demo(tmp_path / "example", encoder="none")


@pytest.fixture
def stored():
    """A labeller's standing answers, by query text. None is a skip."""

    def answers(project, labeler="me"):
        return {
            each.text: each.categories for each in project.desk.history(limit=10_000)[::-1] if each.labeler == labeler
        }

    return answers
