import csv
import io

import numpy as np
import pandas as pd
import pytest

from pipeline import Project, ReadOptions, UserError
from pipeline.evaluation.traffic import shares as estimating

FLIGHTS, TENNIS = "Away\\Flights", "Home\\Tennis"


def true_shares(log, truth):
    return (log.groupby(log["query"].map(truth))["count"].sum() / log["count"].sum()).to_dict()


def holds(shares, true):
    return all(
        row.low - 1e-9 <= true.get(row.category, 0) <= row.high + 1e-9 for row in shares if true.get(row.category)
    )


def width(shares):
    return sum(row.high - row.low for row in shares)


@pytest.mark.parametrize("has_counts", [True, False])
def test_intervals_hold_the_truth_and_narrow_until_they_are_exact(make, log, truth, answer, has_counts):
    log = log if has_counts else log.assign(count=1)
    project, true, widths = make(log), true_shares(log, truth), []
    for count, strategy in ((0, ""), (100, "adaptive"), (300, "sample"), (1500, "sample")):
        if count:
            answer(project, project.select(count, strategy))
        shares = project.shares()
        assert holds(shares, true) and sum(row.share for row in shares) == pytest.approx(1)
        widths.append(width(shares))
    assert widths == sorted(widths, reverse=True) and widths[-1] == pytest.approx(0, abs=1e-9)
    assert shares.checked == pytest.approx(1)


def test_the_sample_corrects_a_model_that_is_wrong(make, log, truth, answer):
    """The model goes by the names, but half of what looks like flights fits no category."""
    real = {text: "(none)" if "flights" in text and n % 2 else name for n, (text, name) in enumerate(truth.items())}
    true, held = true_shares(log.assign(count=1), real), []
    for seed in range(20):
        project = make(log.assign(count=1), seed=seed)
        answer(project, project.select(250, "sample"), real)
        shares = {row.category: row for row in project.shares()}
        assert shares["(none)"].low > 0.08
        held += [shares[name].low <= share <= shares[name].high for name, share in true.items()]
    assert np.mean(held) >= 0.9


def test_a_query_counts_for_each_category_but_once_for_their_parent(make):
    project = make(pd.DataFrame({"query": ["trip", "match", "unseen"], "count": [3, 1, 0]}), max_labels=3)
    project.label("trip", [FLIGHTS, "Away\\Hotels"])
    project.label("match", [])
    project.import_data(labels=pd.DataFrame({"query": ["not in the log"], "category": [TENNIS]}))
    assert [(row.share, row.largest) for row in project.shares()][:3] == [(0.75, ("trip",))] * 2 + [(0.25, ("match",))]
    assert {row.category: row.high for row in project.shares(level=1)} == {"Away": 0.75, "(none)": 0.25, "Home": 0}


def test_scoring_a_few_queries_widens_the_intervals_to_match(make, log, truth, answer, monkeypatch):
    sites = log.assign(site=[f"site {number % 300 // 100 * number}" for number in range(len(log))])
    project = make(sites, sample_size=100)
    answer(project, project.select(60))
    every = project.shares()
    monkeypatch.setattr(estimating, "BEYOND_THE_ENCODED", 100)
    few, by_site = project.shares(), project.shares("segment")
    assert width(every) < width(few) and holds(few, {row.category: row.share for row in every})
    true = {site: true_shares(rows, truth) for site, rows in sites.groupby("site")}
    assert np.mean([holds([row], true[row.group]) for row in by_site if row.category in true[row.group]]) > 0.8
    assert sum(row.share for row in by_site) == pytest.approx(len(true))


def test_a_rise_is_found_with_its_queries_and_chance_is_not(make, log, truth, answer):
    rng, is_tennis = np.random.default_rng(0), log["query"].map(truth) == TENNIS
    months = {"2024-01": 1, "2024-02": 1, "2024-03": np.where(is_tennis, 1.6, 1)}
    project = make(pd.concat(log.assign(date=day, count=rng.poisson(log["count"] * by)) for day, by in months.items()))
    project.import_data(queries=["a query with no date"])
    answer(project, project.select(150))
    rows = {(row.group, row.category): row for row in project.shares("month")}
    assert [group for group, name in rows if name == TENNIS] == [*months, "(no date)"]
    assert rows["2024-01", TENNIS].change is None and rows["(no date)", TENNIS].change is None
    assert not any(row.has_changed for row in rows.values() if row.group == "2024-02")
    rise = rows["2024-03", TENNIS]
    assert rise.change_low > 0 and rise.drivers[0] == log["query"][is_tennis].iloc[0]
    assert rise.change == pytest.approx(rise.share - rows["2024-02", TENNIS].share)
    assert "Shares by month" in (page := project.report().read_text(encoding="utf-8")) and rise.drivers[0] in page


def test_the_command_writes_the_fixed_columns(make, log, cli, tmp_path):
    folder = make(log.assign(date=["2024-01-07", "2024-01-08"] * 750)).folder
    printed = list(csv.DictReader(io.StringIO(cli("shares", folder).stdout), delimiter="\t"))
    assert list(printed[0]) == ["category", "share", "low", "high"] and "(none)" in [row["category"] for row in printed]
    cli("shares", folder, "--by", "week", "--output", tmp_path / "weeks.csv")
    weeks = pd.read_csv(tmp_path / "weeks.csv")
    assert list(weeks) == [*printed[0], "group", "change", "change_low", "change_high"]
    assert weeks.groupby("group")["change"].count().to_dict() == {"2024-W01": 0, "2024-W02": 5}
    assert "--segment-column" in cli("shares", folder, "--by", "segment", fails=True).stderr
    with pytest.raises(UserError, match="End it in"):
        Project(folder).shares(output=tmp_path / "shares.ft")


def test_the_bing_log_gives_shares_by_week_and_by_country(shared_data, tmp_path):
    project = Project.init(tmp_path / "bing", ["symptoms", "china", "map"], 1, "none")
    project.import_data(queries=shared_data / "bing-2020" / "january.tsv", options=ReadOptions())
    assert {row.group for row in project.shares("week")} == {f"2020-W0{week}" for week in range(1, 6)}
    countries = project.shares("segment")
    assert countries.rows[0].group == "United States" and all(row.low <= row.share <= row.high for row in countries)
