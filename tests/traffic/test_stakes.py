import numpy as np

from pipeline import Project


def test_the_head_is_picked_even_from_the_random_sample_and_beyond_the_encoded_one(make, log, answer):
    project, head = make(log, sample_size=100), set(log["query"][:20])
    members = project.workspace.queries().texts(project.workspace.snapshot().random_sample.queries)
    assert len(head.intersection(members)) > 5
    picked = project.select(30) + project.select(30)
    assert head <= set(picked) and len(set(picked)) == project.status().queued == 60
    assert len(set(picked) - set(log["query"][:100])) >= 12
    answer(project, picked)
    assert project.train().labels == 60


def test_nearly_equal_counts_are_picked_as_if_there_were_none(make, log):
    counts = np.random.default_rng(0).integers(1, 4, len(log))
    counts[7] = 20
    nearly = log.assign(count=counts)
    assert make(nearly).select(30) == make(nearly, follow_traffic=False).select(30)


def test_the_setting_turns_it_off_and_the_first_release_s_setting_does_not(make, log):
    head = set(log["query"][:10])
    assert not head & set(make(log, follow_traffic=False).select(30))
    folder = make(log).folder
    (folder / "protolabel.toml").write_text('max_labels = 1\nencoder = "none"\nweigh_counts = false\n')
    assert head <= set(Project(folder).select(30))


def test_the_card_tells_how_much_traffic_is_checked_and_right(make, log, answer, truth):
    project = make(log)
    answer(project, picked := project.select(80))
    project.desk.learner.catch_up()
    pace, estimate, counts = project.desk.deal("seat", "me").pace, project.desk.traffic.latest, log["count"]
    is_right = [each.categories == (truth[each.text],) for each in project.predict(truth)]
    assert pace.traffic_checked == counts[log["query"].isin(picked)].sum() / counts.sum()
    assert pace.traffic_checked < estimate.low < np.average(is_right, weights=counts) < estimate.high
    assert pace.traffic_right == estimate.right
