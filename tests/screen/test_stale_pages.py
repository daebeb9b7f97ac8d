"""A stale page never acts on something else, and an outage loses nothing."""

from playwright.sync_api import expect

PETS, TAXES, MUSIC = "Home\\Pets", "Money\\Taxes", "Entertainment\\Music"


def test_a_stale_form_overrides_nothing(example, disputed, serve, visit, labels_of):
    person = visit(serve(example.folder).url)
    person.open("Team")
    person.page.locator(".pick").first.wait_for()
    example.desk.settle(example.desk.team().disagreements[0].query, [MUSIC], "Ann")
    person.click("Settle")
    person.is_told(f'Ann settled "{disputed[0]}"')
    assert labels_of(example)[disputed[0]] == [MUSIC]
    person.open("Review")
    person.sees("overruled")

    boxes, hits = person.search("dog"), example.desk.search("dog", 2).first
    boxes.nth(0).check()
    boxes.nth(1).check()
    example.label(hits[0].text, [MUSIC])
    person.choose("Categories", PETS)
    person.click("Label the ticked")
    person.is_told("Not saved: 2 queries")
    person.sees("1 ticked")
    person.click("Label the ticked")
    person.is_told(f"Saved: “{hits[1].text}”")
    assert [labels_of(example)[hit.text] for hit in hits] == [[MUSIC], [PETS]]


def test_a_merged_categorys_target_is_left_alone(example, serve, visit):
    person = visit(serve(example.folder).url)
    person.open("Categories")
    person.choose("Change a category", PETS)
    person.button("Retire").wait_for()
    person.waits()
    example.categories.merge(PETS, TAXES)
    person.click("Retire")
    person.is_told(f'has been merged into "{TAXES}"')

    person.choose("Change a category", MUSIC)
    person.choose("Merge into", "Recipes")
    expect(person.button("Merge")).to_be_enabled()
    person.waits()
    example.categories.merge(MUSIC, TAXES)
    person.click("Merge")
    person.click("Yes, merge")
    person.is_told(f'"{MUSIC}" has been merged')
    assert TAXES in example.desk.category_list().names


def test_an_open_card_follows_the_categories_and_comes_back_when_refused(example, serve, visit, stored):
    person = visit(serve(example.folder).url)
    page, query = person.page, person.query
    page.keyboard.type("zebra")
    example.categories.add("Zebras")
    expect(page.locator(".options .name")).to_have_text(["Zebras"])
    person.press("Enter")
    page.route("**/desk/deal", lambda route: route.abort())  # so that the card cannot hear of it in time
    page.wait_for_timeout(300)
    example.categories.retire("Zebras")
    person.press("Enter")
    person.is_told(f"Not saved: “{query}”")
    assert person.query == query
    page.unroute_all()
    person.label("tax")
    person.sees_status("saved")
    assert stored(example) == {query: (TAXES,)}
    expect(page.locator(".floating .error")).to_have_count(0)


def test_an_outage_takes_no_keys_and_a_closed_tab_loses_no_answer(example, serve, visit, stored):
    example.categories.add("Cars")
    server = serve(example.folder)
    person = visit(server.url)
    lister = person.another_tab()
    lister.search("dog").first.check()
    meant = {lister.page.locator(".ticks bdi").first.text_content(): ()}
    pings = []
    person.page.on("requestfailed", lambda request: "health" in request.url and pings.append(request))
    assert person.query
    server.process.kill()
    server.process.wait()
    for _ in range(100):  # Streamlit would open its dialog after six
        person.page.wait_for_timeout(0 if len(pings) > 6 else 200)
    expect(person.page.get_by_role("dialog")).to_have_count(0)
    meant[person.label("cars")] = ("Cars",)
    person.sees_status("failed")
    person.page.close()
    lister.click("None applies")
    lister.is_told("Not saved: 2 answers")
    context = lister.page.context
    lister.page.close()

    serve(example.folder, port=server.port)
    page = context.new_page()
    page.goto(f"{server.url}/progress")
    expect(page.locator(".floating .success")).to_be_visible()
    assert stored(example) == meant
