"""Answers belong to the right person."""

from playwright.sync_api import expect

PETS = "Home\\Pets"


def test_a_second_browser_is_asked_for_a_name_and_remembers_it(example, serve, visit, stored):
    example.label(example.desk.search("dog", 1).first[0].text, [PETS], "Bob")
    server = serve(example.folder)
    first = visit(server.url)
    mine = first.label("pet")
    second = visit(server.url)
    second.sees("Who is labelling?")
    second.enter("Your name", " bob")
    theirs = second.label("pet")
    second.sees_status("saved")
    assert "bob" not in second.page.url.lower()
    tab = second.another_tab()
    assert tab.query
    expect(tab.page.get_by_label("Your name")).to_have_value("Bob")
    tab.page.close()
    first.sees_status("saved")
    first.page.close()

    server.process.kill()
    server.process.wait()
    second.page.locator(".stApp:not([data-test-connection-state=CONNECTED])").wait_for()
    serve(example.folder, port=server.port)
    second.page.locator("[data-test-connection-state=CONNECTED]").wait_for()
    second.waits()
    second.enter("Your name", "Cy")
    second.page.wait_for_function("document.cookie.includes('=Cy')")
    second.waits()
    later = second.label("pet")
    second.sees_status("saved")
    assert mine in stored(example)
    assert theirs in stored(example, "Bob")
    assert later in stored(example, "Cy")


def test_a_name_in_the_address_passes_the_token_form_and_then_leaves_the_address(tiny, serve, visit, stored):
    url = serve(tiny.folder, "--token", "sesame").url.split("/?")[0]
    person = visit(f"{url}/?labeler=Zoë")
    person.enter("Access token", "sesame")
    query = person.label("tennis")
    person.sees_status("saved")
    assert list(stored(tiny, "Zoë")) == [query]
    assert person.page.url == f"{url}/"
    person.page.reload()
    expect(person.page.get_by_label("Your name")).to_have_value("Zoë")


def test_an_uploaded_label_file_is_stored_under_the_persons_name(tiny, serve, visit, stored):
    person = visit(serve(tiny.folder, "--labeler", "Ann").url)
    person.open("Data")
    person.page.get_by_text("Labels", exact=True).click()
    person.waits()
    file = {"name": "mine.csv", "mimeType": "", "buffer": b"query,category\ntennis shoes,Sports\\Tennis\n"}
    person.upload(file)
    person.click("Import")
    person.sees("labels: mine.csv")
    assert stored(tiny, "Ann") == {"tennis shoes": ("Sports\\Tennis",)}
