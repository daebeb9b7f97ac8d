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
    page.get_by_text(f"Tick all {len(members)} shown").click()
    person.choose("Categories", category)
    person.click("Label the ticked")
    person.is_told(f"→ {category}")
    after = example.workspace.snapshot().labels.combined
    assert {query: after[query] for query in after.keys() - before.keys()} == dict.fromkeys(members, (0,))
    expect(page.locator(".tile[aria-pressed=true] b")).to_have_text(name)
    person.click("Undo the last group")
    person.is_told("Undone: ")
    assert example.workspace.snapshot().labels.combined == before
    person.open("Data")  # `visit` fails on the script error that leaving the map once gave
    page.wait_for_timeout(200)
