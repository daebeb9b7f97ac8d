from playwright.sync_api import expect


def test_a_topics_queries_are_labelled_from_the_map_and_undone(example, serve, visit):
    example.clusters.set_count(80)
    tree, before = example.clusters.load(), example.workspace.snapshot().labels.combined
    person = visit(serve(example.folder).url)
    page = person.page
    person.open("Topics")
    page.locator(".tile.group").first.click()
    tile = page.locator(".tile:not(.group)").first
    name = tile.locator("b").text_content()
    tile.click()
    expect(page.locator(".line bdi")).to_have_text(name)
    snapshot = example.workspace.snapshot()
    cluster = next(node for node in range(tree.cluster_count) if tree.name(node) == name)
    members = snapshot.only_open(tree.members(cluster).tolist())
    expect(page.get_by_text(f"of {len(members)} unlabelled")).to_be_visible()
    category = example.categories.all()[0].name
    picker = page.get_by_role("combobox", name="Categories")
    picker.scroll_into_view_if_needed()  # scrolling would close its list
    page.locator(".dvn-scroller").click(position={"x": 16, "y": 17}, delay=50)  # the box that ticks every row
    page.wait_for_timeout(400)  # the grid reports its ticks after a pause
    picker.click()
    page.keyboard.type(category)
    page.get_by_role("option", name=category, exact=True).click()
    person.press("Escape")
    person.click("Label the ticked")
    person.sees("Saved, as one step.")
    after = example.workspace.snapshot().labels.combined
    assert {query: after[query] for query in after.keys() - before.keys()} == dict.fromkeys(members, (0,))
    expect(page.locator(".tile[aria-pressed=true] b")).to_have_text(name)
    person.click("Undo the last group")
    person.sees("Undone.")
    assert example.workspace.snapshot().labels.combined == before
