"""Plots and tables of the traffic's shares, for the report and the screen."""

from collections import defaultdict
from heapq import nlargest
from itertools import groupby, islice

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pipeline.evaluation.traffic.checked import TrafficRight
from pipeline.evaluation.traffic.groups import NO_DATE
from pipeline.evaluation.traffic.shares import NONE, Share, Shares
from pipeline.reports.page import COLOURS, Bar, Headline, PageTable, Part, Plot, Section, new_figure
from pipeline.reports.plots import name_rows, shortened
from pipeline.reports.share_text import basis_of, change_text, clear_changes

MOST_BARS, MOST_SEGMENTS, MOST_ROWS = 20, 10, 500
LARGEST_PANELS, VARYING_PANELS = 3, 2
PANEL_NAME = 34
NO_CATEGORY = "No category"


def traffic_section(shares: Shares, of_queries: Shares | None, right: TrafficRight) -> Section:
    """`of_queries` has each distinct query count once."""
    figures = {
        "of the traffic checked by people": f"{right.checked:.1%}",
        f"of the traffic estimated right (95%: {right.low:.1%} to {right.high:.1%})": f"{right.right:.1%}",
    }
    return Section("Shares of the traffic", [Headline(figures), *share_parts(shares, of_queries)])


def share_parts(shares: Shares, of_queries: Shares | None = None) -> list[Part]:
    if shares.by is None:
        basis = f"{basis_of(shares)} A query counts for each of its categories."
        return [basis, _bars(shares.rows), _table(shares.rows, of_queries)]
    parts: list[Part] = [_panels(shares)]
    if changes := clear_changes(shares)[:MOST_ROWS]:
        rows = [[row.group, _name(row), change_text(row), " · ".join(row.drivers)] for row in changes]
        parts.append("These changes from the period before are larger than chance and the model's errors explain.")
        parts.append(PageTable(["Period", "Category", "Change in points (95%)", "Queries that moved most"], rows))
    elif shares.by != "segment":
        parts.append("No share changed from one period to the next by more than chance and the model's errors explain.")
    return [*parts, _largest_by_group(shares)]


def _largest_by_group(shares: Shares) -> PageTable:
    rows = [
        [group, *(f"{_name(row)} {row.share:.1%}" for row in nlargest(3, its_rows, key=lambda row: row.share))]
        for group, its_rows in islice(groupby(shares, key=lambda row: row.group), MOST_ROWS)
    ]
    return PageTable([str(shares.by).capitalize(), "Largest category", "Second", "Third"][: len(rows[0])], rows)


def _name(row: Share) -> str:
    return NO_CATEGORY if row.category == NONE else row.category


def _table(rows: list[Share], of_queries: Shares | None) -> PageTable:
    longest, distinct = max(row.share for row in rows) or 1, {row.category: row.share for row in of_queries or ()}
    cells = [
        [
            _name(row),
            Bar(f"{row.share:.2%}", row.share / longest),
            f"{row.low:.2%} to {row.high:.2%}",
            *([f"{distinct[row.category]:.2%}"] if distinct else []),
            " · ".join(row.largest),
        ]
        for row in rows
    ]
    headings = ["Share", "95% interval", *(["Of distinct queries"] if distinct else []), "Most frequent queries"]
    return PageTable(["Category", *headings], cells)


def _bars(rows: list[Share]) -> Plot:
    named = [row for row in rows if row.category != NONE]
    shown = named[:MOST_BARS] + [row for row in rows if row.category == NONE]
    figure = new_figure(10, 0.7 + 0.25 * len(shown))
    axes, places = figure.subplots(), np.arange(len(shown))
    colours = [COLOURS[-1] if row.category == NONE else COLOURS[0] for row in shown]
    axes.barh(places, [row.share for row in shown], 0.7, color=colours, alpha=0.75)
    axes.hlines(places, [row.low for row in shown], [row.high for row in shown], color="black", linewidth=1.2)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlim(left=0)
    name_rows(axes, list(map(_name, shown)))
    which = f"The {MOST_BARS} largest of {len(named):,} categories" if len(named) > MOST_BARS else "The categories"
    return Plot(figure, f"{which}, by their share of the traffic. Lines are 95% intervals.")


def _panels(shares: Shares) -> Plot:
    series: dict[str, list[Share]] = defaultdict(list)
    for row in shares:
        if row.group != NO_DATE or row.group == shares.rows[0].group:
            series[row.category].append(row)
    is_segments, named = shares.by == "segment", [name for name in series if name != NONE]
    series = {name: rows[: MOST_SEGMENTS if is_segments else None] for name, rows in series.items()}
    varying = nlargest(
        VARYING_PANELS, named[LARGEST_PANELS:], key=lambda name: np.ptp([row.share for row in series[name]])
    )
    shown = [*named[:LARGEST_PANELS], *varying, NONE]
    columns = min(len(shown), 3)
    figure = new_figure(10, 2.5 * -(-len(shown) // columns))
    grid = figure.subplots(-(-len(shown) // columns), columns, squeeze=False, sharey=is_segments).ravel()
    for axes in grid[len(shown) :]:
        axes.remove()
    for axes, name in zip(grid, shown, strict=False):
        rows = series[name]
        places, groups = np.arange(len(rows)), [row.group or "" for row in rows]
        share, low, high = np.array([(row.share, row.low, row.high) for row in rows]).reshape(-1, 3).T
        colour = COLOURS[-1] if name == NONE else COLOURS[0]
        if is_segments:
            axes.barh(places, share, 0.7, color=colour, alpha=0.75)
            axes.hlines(places, low, high, color="black", linewidth=1.2)
            name_rows(axes, [shortened(group, 20) for group in groups])
            axes.set_xlim(left=0)
        else:
            axes.fill_between(places, low, high, color=colour, alpha=0.2, linewidth=0)
            axes.plot(places, share, color=colour, marker="o" if len(rows) < 20 else "", markersize=4)
            ticks = places[:: -(-len(rows) // 3) or 1]
            axes.set_xticks(ticks, [groups[each] for each in ticks])
            axes.set_ylim(0, 1.1 * high.max() or 0.01)
        axis = axes.xaxis if is_segments else axes.yaxis
        axis.set_major_locator(MaxNLocator(4))
        axis.set_major_formatter(PercentFormatter(1))
        axes.set_title(shortened(NO_CATEGORY if name == NONE else name, PANEL_NAME), fontsize=10, loc="left")
    where = "in the largest segments" if is_segments else f"by {shares.by}"
    which = "the largest categories, and of those that vary most," if varying else "the categories"
    return Plot(figure, f"Shares of {which} {where}, with 95% intervals. Each panel has its own scale.")
