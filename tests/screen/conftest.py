import re
import subprocess
from dataclasses import dataclass
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Page, expect

from benchmarks.screen import WINDOW, open_page
from pipeline.project.demo import make_demo

PATIENCE_MS = 60_000
FAULT = re.compile("Content Security|BidiComponent Error")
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

    def open_card(self):
        self.page.get_by_role("link", name="Label", exact=True).click()

    def button(self, name):
        """Its name may be followed by its key."""
        return self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}( Shortcut .)?$")).first

    def click(self, name):
        self.press("Shift")  # after a key, a click on the same spot is not half of a double click
        self.button(name).click()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.press("Enter")

    def upload(self, file, label="Text, CSV"):
        """By the box's label, since a page's boxes appear in no fixed order."""
        self.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(file)

    def choose(self, label, name):
        """In the picker, by typing the name and pressing Enter."""
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.type(name)
        self.page.locator(".options .cursor").wait_for()
        self.press("Enter")

    def is_told(self, text):
        expect(self.page.locator(".floating .notice", has_text=text)).to_be_visible()
        self.waits()

    def waits(self):
        """Until the page has stopped running."""
        self.page.wait_for_timeout(150)
        self.page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()

    def search(self, words):
        """On Label many. Returns the hits' boxes."""
        self.open("Label many")
        self.enter("Search", words)
        self.page.get_by_text("Tick all").wait_for()
        return self.page.locator(".ticks input")

    def another_tab(self, path=""):
        page = self.page.context.new_page()
        page.goto(urljoin(self.page.url, path))
        return Person(page)


@pytest.fixture
def serve(command, tmp_path):
    """Starts `protolabel label`. No server may have written a traceback by the end of the test."""
    started, log = [], tmp_path / "server.log"

    def start(folder, *options, port=0, prefix=(), **popen):
        arguments = [*prefix, command, "label", folder, "--no-browser", "--port", str(port), *options]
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
        context, home = browser.new_context(**{"viewport": WINDOW} | options), "/".join(url.split("/")[:3])
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        own = home + "/", "blob:", "data:"
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on("console", lambda message: FAULT.search(message.text) and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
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
def disputed(example):
    """Three queries of the example on which Ann and Bob disagree."""
    texts = [hit.text for hit in example.desk.search("how", 3).first]
    for text in texts:
        example.label(text, ["Home\\Pets"], "Ann")
        example.label(text, ["Money\\Taxes"], "Bob")
    return [each.text for each in example.desk.team().disagreements]


@pytest.fixture
def stored():
    """A labeller's standing answers, by query text. None is a skip."""

    def answers(project, labeler="me"):
        return {
            each.text: each.categories for each in project.desk.history(limit=10_000)[::-1] if each.labeler == labeler
        }

    return answers
