import random
import signal
import subprocess

import pandas as pd
from playwright.sync_api import expect

from benchmarks.screen import keys_for
from pipeline import Project
from pipeline.project.demo import EXAMPLE

PETS, TAXES, MUSIC = "Home\\Pets", "Money\\Taxes", "Entertainment\\Music"
WORDS = {"pet": PETS, "tax": TAXES, "mus": MUSIC}
# From within the page, since on a busy machine this process is too slow to press twice quickly.
DOUBLE_ENTER = """async () => {
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
  press();
  const pressed = performance.now();
  await new Promise(requestAnimationFrame);
  if (performance.now() - pressed < 100) press();
}"""


def test_a_labelled_prototype_is_used_by_the_next_training(tmp_path, serve, visit, stored, cli):
    project = Project.init(tmp_path / "fresh", EXAMPLE / "categories.txt", encoder="none")
    project.import_data(queries=[line.split("\t")[0] for line in (EXAMPLE / "queries.tsv").read_text().splitlines()])
    prototype = project.select(1)[0]
    person = visit(serve(project.folder).url)
    assert person.label("tax") == prototype
    person.sees_status("saved")
    assert stored(project) == {prototype: (TAXES,)}
    assert "trained on 1 label" in cli("train", project.folder).stderr
    assert project.desk.try_query(prototype).keys() == {TAXES}


def test_200_queries_by_keyboard_with_repeats_held_keys_and_a_slowed_server(example, serve, visit, stored):
    server = serve(example.folder)
    person, rng, meant = visit(server.url), random.Random(0), {}
    keyboard, query = person.page.keyboard, person.page.locator(".query:not(:empty)")
    is_stopped = False
    for turn in range(200):
        if is_stopped and not query.count():
            server.process.send_signal(signal.SIGCONT)
            is_stopped = False
        text, word = query.text_content(), rng.choice(list(WORDS))
        assert text not in meant
        meant[text] = (WORDS[word],)
        if turn % 20 == 5:  # the server freezes until the cards in hand run out
            server.process.send_signal(signal.SIGSTOP)
            is_stopped = True
        person.press(*word, "Enter")
        person.page.evaluate("new Promise(requestAnimationFrame)")
        if turn % 10 == 0:
            keyboard.down("Enter")
            person.page.wait_for_timeout(200)
            for _ in range(5):
                keyboard.down("Enter")
            keyboard.up("Enter")
        elif turn % 10 == 1:
            person.page.evaluate(DOUBLE_ENTER)
        else:
            keyboard.press("Enter")
    person.sees_status("saved")
    assert stored(example) == meant
    assert sum(entry.source != "import" for entry in example.workspace.snapshot().labels.entries) == 200


def test_keys_pick_find_skip_refuse_and_undo(example, serve, visit, stored):
    person = visit(serve(example.folder).url)
    options, picks = person.page.locator(".options .name"), person.page.locator(".pick")
    person.page.locator(".chance:not(:empty)").first.wait_for()
    first, (one, two) = person.query, options.all_text_contents()[:2]
    other = next(word for word, name in WORDS.items() if name not in (one, two))
    person.press("1", "2", *other, "Enter", "1")
    expect(picks).to_have_text([two, WORDS[other]])
    person.press("Enter")
    second = person.query
    person.press("ArrowRight")
    third = person.query
    person.press("0")
    fourth = person.label("pet")
    person.press("ArrowLeft")
    assert person.query == fourth
    expect(picks).to_have_text([PETS])
    person.sees_status("saved")
    assert stored(example) == {first: (two, WORDS[other]), second: None, third: ()}


def test_the_benchmarks_key_presses_give_the_intended_answers(example, serve, visit, stored):
    example.configure(max_labels=1, audit_share=0.3)
    example.desk.learner.catch_up()
    names, meant = [category.name for category in example.categories.all()], {}
    person = visit(serve(example.folder).url)
    person.page.locator(".terms:not(:empty)").wait_for()
    for turn in range(9):  # too few for the model to change
        text = person.query
        card = example.desk.deal("twin", "me").cards[0]
        answer = card.proposed[0] if card.proposed and turn % 2 else names[7 * turn % len(names)]
        assert card.text == text
        person.press(*keys_for(card, names, answer))
        person.sees_status("saved")
        meant[text] = (answer,)
    assert stored(example) == meant


def test_nothing_shown_as_saved_is_lost_and_a_failed_save_says_so(example, serve, visit, stored):
    server = serve(example.folder)
    person = visit(server.url)
    meant = {person.label("pet"): (PETS,)}
    person.sees_status("saved")
    following = person.query
    person.page.reload()
    assert person.query == following
    meant[person.label("tax")] = (TAXES,)
    person.sees_status("saved")
    server.process.kill()
    server.process.wait()
    assert stored(example) == meant

    meant[person.label("mus")] = (MUSIC,)
    person.sees_status("failed")
    expect(person.page.locator(".status")).to_contain_text("Not saved: 1 answer")
    serve(example.folder, port=server.port)
    person.sees_status("saved")
    assert stored(example) == meant

    settings, following = example.folder / "protolabel.toml", person.query
    sound = settings.read_text()
    settings.write_text("not TOML")  # the server is up, but cannot save
    person.press(*"tax", "Enter", "Enter")
    expect(person.page.locator(".status[data-state=failed]")).to_contain_text("not valid TOML")
    settings.write_text(sound)
    person.sees_status("saved")
    meant[following] = (TAXES,)

    person.page.route("**/desk/save", lambda route: None)  # this save is still under way at the reload
    meant[person.label("pet")] = (PETS,)
    person.sees_status("saving")
    person.page.reload()
    person.page.unroute_all(behavior="ignoreErrors")
    person.sees_status("saved")
    assert stored(example) == meant


def test_two_browsers_label_while_a_stage_runs(example, serve, visit, stored, command):
    example.configure(overlap=0)
    url = serve(example.folder).url
    people = {name: visit(f"{url}/?labeler={name}") for name in ("first", "second")}
    meant = {name: {person.label("mus"): (MUSIC,)} for name, person in people.items()}
    with subprocess.Popen([command, "train", example.folder], stderr=subprocess.DEVNULL) as stage:
        while stage.poll() is None or len(meant["first"]) < 10:
            meant["first"][people["first"].label("pet")] = (PETS,)
            meant["second"][people["second"].label("tax")] = (TAXES,)
    assert stage.returncode == 0
    for name, person in people.items():
        person.sees_status("saved")
        assert stored(example, name) == meant[name]
    assert not meant["first"].keys() & meant["second"].keys()


def test_the_card_fits_a_small_laptop(example, serve, visit):
    example.correct({example.select(1)[0]: "a very long support ticket " * 100})
    url = serve(example.folder).url
    for scheme in ("light", "dark"):  # the first gets the long query
        page = visit(f"{url}/?labeler={scheme}", color_scheme=scheme).page
        page.locator(".terms:not(:empty)").wait_for()
        for part in (page.locator(".query"), page.locator(".options li").nth(8), page.locator(".status")):
            expect(part).to_be_in_viewport(ratio=0.98)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def test_a_machines_answer_is_a_named_proposal(example, example_answers, serve, visit):
    answers = pd.DataFrame({"query": list(example_answers), "category": "Money\\Taxes", "confidence": 0.7})
    example.import_data(labels=answers, machine="<b>oracle</b>")
    person = visit(serve(example.folder).url)
    while person.query and person.page.locator(".machines").is_hidden():  # a card of the random sample is blind
        person.label("pet")
    expect(person.page.locator(".machines")).to_contain_text("<b>oracle</b>")
    expect(person.page.locator(".machines")).to_contain_text("Taxes (70% sure)")


def test_a_cluster_that_comes_after_the_suggestions_can_be_opened(example, serve, visit):
    def without_clusters(route):
        reply = route.fetch().json()
        for card in reply["hand"]["cards"]:
            card["cluster"] = None
        route.fulfill(json=reply)

    person = visit(serve(example.folder).url)
    person.page.route("**/deal", without_clusters)
    person.page.reload()
    expect(person.page.locator(".options li").first).to_contain_text("%")
    person.page.unroute_all(behavior="wait")
    person.click("Label this cluster together")
    expect(person.page.get_by_text("Tick all")).to_be_visible()
