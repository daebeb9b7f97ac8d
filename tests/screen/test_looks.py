import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.screen import PAGES


def faint_text(page):
    found = Axe().run(page, options={"runOnly": ["color-contrast"], "resultTypes": ["violations"]}).response
    assert found["passes"]
    return [(node["html"][:150], node["any"][0]["message"]) for rule in found["violations"] for node in rule["nodes"]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_is_readable_in_a_narrow_window(example, disputed, serve, visit, scheme):
    window = {"width": 900, "height": 2000}  # axe gives up on a page whose table crosses the window's edge
    person = visit(serve(example.folder).url, color_scheme=scheme, viewport=window)
    page = person.page
    page.locator(".terms:not(:empty)").wait_for()
    person.label("pet")
    person.sees_status("saved")
    faint = faint_text(page)
    for name in PAGES:
        person.open(name)
        faint += faint_text(page)
        for listing in page.locator(".listing, [data-testid=stMain]").all():
            assert listing.evaluate("each => each.scrollWidth <= each.clientWidth"), name
    assert faint == []


def test_the_category_filter_and_the_overlap_slider(example, serve, visit):
    person = visit(serve(example.folder).url)
    person.open("Categories")
    person.enter("Filter by name or keyword", "TAXÉS")
    expect(person.page.locator(".listing td:first-child")).to_have_text(["Money\\Taxes"])
    person.open("Team")
    person.page.get_by_role("slider").focus()
    for share in (15, 20, 25):
        person.press("ArrowRight")
        person.is_told(f"an overlap of {share}%")
    assert example.settings.overlap == 0.25
