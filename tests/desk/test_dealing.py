import time

PETS, TAXES = "Home\\Pets", "Money\\Taxes"


def test_the_first_cards_wait_for_picks_but_not_for_the_model(example):
    assert example.desk.deal("seat", "me").is_preparing
    picked = example.select(4, "prototypes")
    hand = example.desk.deal("seat", "me")
    assert [card.text for card in hand.cards] == picked
    assert example.desk.learner.knowledge is None


def test_the_random_sample_is_mixed_in_blind_in_order_and_never_trained_on(example, work):
    example.configure(audit_share=0.25)
    example.desk.learner.catch_up()
    cards = work(example, "me", 20)
    snapshot = example.workspace.snapshot()
    blind = [card for card in cards if card.blind]
    expected = [each for each in snapshot.random_sample.queries.tolist() if each in snapshot.labels.audited]
    assert blind == cards[3::4]
    assert [card.query for card in blind] == expected
    assert not any(card.suggestions or card.ranking or card.proposed or card.members for card in blind)
    assert all(len(card.suggestions) == 9 for card in cards if not card.blind)
    assert [card.query in snapshot.training for card in cards] == [not card.blind for card in cards]
    reserved = set(example.workspace.queries().texts(list(snapshot.reserved)))
    assert not reserved & {text for card in cards for text in card.members}


def test_a_blind_trial_is_served_in_order(example, work):
    example.configure(audit_share=0)
    queued = example.select(20, "blind")
    example.desk.learner.catch_up()
    cards = work(example, "me", 20)
    assert [card.text for card in cards] == queued
    assert not any(card.blind for card in cards)


def test_people_share_only_the_set_overlap(example, work):
    example.configure(overlap=0.2)
    example.desk.learner.catch_up()
    first, second = work(example, "first", 30), work(example, "second", 50)
    shared = [card for card in second if card.query in {each.query for each in first}]
    assert len({card.query for card in first}) == 30
    assert len(shared) == 10
    assert all(card.blind for card in shared)


def test_seats_hold_different_queries_until_one_leaves(example):
    example.select(20)
    first, second = (example.desk.deal(seat, "me").cards for seat in ("first", "second"))
    assert not {card.query for card in first} & {card.query for card in second}
    example.desk.dealer.leave("first")
    assert example.desk.deal("third", "me").cards == first


def test_the_queue_never_runs_dry_even_when_picking_fails(tiny, work):
    tiny.configure(encoder=str(tiny.folder))  # a folder with no model in it
    tiny.desk.learner.catch_up()
    assert "Picking queries" in tiny.desk.deal("me", "me").failures
    assert len({card.query for card in work(tiny, "me", 100)}) == 6
    tiny.configure(encoder="none")
    tiny.desk.learner.catch_up()
    assert not tiny.desk.deal("me", "me").failures


def test_a_skipped_query_goes_to_someone_else_at_the_end(tiny, work):
    tiny.desk.learner.catch_up()
    tiny.desk.save(0, None, "first")
    assert 0 not in {card.query for card in work(tiny, "first", 100)}
    assert [card.query for card in work(tiny, "second", 100)] == [0]


def test_an_older_model_follows_merges_and_retirements(example):
    example.desk.learner.catch_up()
    example.categories.merge(PETS, TAXES)
    example.categories.retire("Travel\\Flights")
    hand = example.desk.deal("seat", "me")
    assert sorted(hand.cards[0].ranking) == sorted(hand.categories)


def test_it_learns_in_the_background_in_batches(example, work):
    learner = example.desk.learner
    learner.catch_up()
    work(example, "me", 3)
    learner.catch_up()
    assert learner.knowledge.model.summary.labels == 100
    work(example, "me", 12)
    learner.start()
    patience = time.monotonic() + 120
    while learner.knowledge.model.summary.labels == 100 and time.monotonic() < patience:
        time.sleep(0.05)
    learner.stop()
    assert learner.knowledge.model.summary.labels == 114
