import base64
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from pipeline import Project
from pipeline.reports.page import new_figure
from pipeline.reports.plots import data_address

ACTIVE = (Path(__file__).parents[1] / "inputs" / "looks-active.txt").read_text(encoding="utf-8").splitlines()


@pytest.fixture
def view(browser):
    """Opens a page, which must make no request, open no dialog and meet no error."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda fault: faults.append(fault))

    def open_(path):
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield open_
    page.close()
    assert not faults


def drawn_texts(address):
    return set(ElementTree.fromstring(base64.b64decode(address.split(",")[1])).itertext())


def test_the_report_is_private_and_rebuilt_only_when_stale_or_missing(tiny):
    path = tiny.report()
    first, content = path.stat(), path.read_bytes()
    assert (first.st_mode | path.parent.stat().st_mode) & 0o077 == 0
    assert tiny.status().stale == [] and Project(tiny.folder).report().stat().st_ino == first.st_ino
    path.unlink()
    assert tiny.report().read_bytes() == content
    tiny.label("cheap flights", ["Living\\Travel"])
    assert tiny.report().read_bytes() != content


def test_the_report_shows_the_score_and_a_map_that_zooms(demo, view):
    demo.clusters.set_count(120)
    page, tree = view(demo.report()), demo.clusters.load()
    assert f"{demo.evaluate().f1:.3f}" in page.locator(".headline dd").all_text_contents()
    tiles = page.locator(".tile")
    areas = np.array(tiles.evaluate_all("all => all.map((tile) => tile.offsetWidth * tile.offsetHeight)"))
    sizes = np.array([int(text.split()[0]) for text in page.locator(".tile span").all_text_contents()])
    assert sizes.sum() == tree.sizes[tree.root]
    assert areas / areas.sum() == pytest.approx(sizes / sizes.sum(), rel=0.05)
    group = page.locator(".tile.group").first
    name = group.locator("b").text_content()
    group.click()
    assert page.locator("#topic-map nav button").all_text_contents() == ["All topics", name]
    page.locator(".tile:not(.group)").first.click()
    assert "ISim" in page.locator(".panel").text_content()
    page.get_by_role("button", name="All topics").click()
    page.get_by_role("button", name="Label coverage").click()
    assert sum(int(text.split()[2]) for text in page.locator(".tile span").all_text_contents()) == 100


def test_active_looking_text_stays_text(tmp_path, view):
    texts = [*ACTIVE, "</script><script>alert(1)</script>", "$x^{$"]
    project = Project.init(tmp_path / "<b>p", texts, encoder="none", clusters=len(texts))
    project.import_data(queries=texts)
    page = view(project.report())
    assert set(texts) <= set(page.locator("td").all_text_contents())
    assert set(texts) <= drawn_texts(page.locator("img").first.get_attribute("src"))
    shown = set()
    for place in range(page.locator(".tile").count()):
        page.locator(".tile").nth(place).click()
        shown.update(page.locator(".panel dd").all_text_contents())
    assert set(texts) <= shown and page.locator("img:not([src^='data:'])").count() == 0


@pytest.mark.parametrize("query", ["cheap flights", "?!"])
def test_one_query_and_no_labels_are_enough(tmp_path, view, query):
    project = Project.init(tmp_path / "p", [f"Group {n % 28}\\Kind {n}" for n in range(371)], encoder="none")
    project.import_data(queries=[query])
    page = view(project.report())
    assert page.locator(".tile").count() == 1
    assert "Add a gold file" in page.content() and "The 20 largest of 371" in page.content()


def test_a_plot_keeps_any_text_and_plain_numbers_on_a_log_scale():
    figure = new_figure(5, 3)
    axes = figure.subplots()
    axes.plot([1, 1000], [0, 1])
    axes.set(xscale="log", title="a$ap and ke$ha", xlabel="日本\x07語")
    assert {"a$ap and ke$ha", "日本語", "1,000"} <= drawn_texts(data_address(figure))
