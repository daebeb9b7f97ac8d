"""The report's sections on clusters."""

from collections import Counter
from dataclasses import asdict

from pipeline.clusters.quality import TIGHTNESS
from pipeline.clusters.table import ClusterRow, ClusterTable
from pipeline.clusters.topics import Topic
from pipeline.reports.cluster_text import details, terms_text
from pipeline.reports.page import COLOURS, Headline, Map, PageTable, Plot, Section, new_figure

COLUMNS = [
    *("No.", "Name", "Queries", "Tightness", "ISim", "ISdev", "ESim", "ESdev", "Labelled", "Share", "Distinct labels"),
    *("Purity", "Entropy", "Prototype", "Members", "Descriptive terms", "Discriminating terms"),
]
LEGEND = (
    "ISim is the mean cosine between a cluster's members, and ESim that to all other queries; ISdev and ESdev are "
    "their spreads. Tightness compares a cluster with random groups of its size. Purity is the share of the labelled "
    "members that carry the commonest category, and entropy is zero when all do. Held-out labels are left out."
)


def map_section(topics: list[Topic], table: ClusterTable) -> Section:
    lines = {row.node: list(details(row).items()) for row in table.clusters}
    nodes = [asdict(topic) | {"details": lines.get(node, [])} for node, topic in enumerate(topics)]
    guide = "A tile's area is its number of queries. Choose a stacked tile to zoom in, or a plain one to read about it."
    return Section("Topic map", [guide, Map({"nodes": nodes})])


def quality_section(table: ClusterTable) -> Section:
    words = Counter(row.tightness for row in table.clusters)
    figures = {"clusters": f"{len(table.clusters):,}"} | {word: f"{count:,}" for word, count in words.most_common()}
    figures["mean cosine to the centroid"] = f"{table.mean_cosine:.3f}"
    if table.purity is not None:
        figures |= {"purity": f"{table.purity:.3f}", "entropy": f"{table.entropy:.3f}"}
    rows = PageTable(COLUMNS, list(map(_cells, table.clusters)))
    return Section("Cluster quality", [Headline(figures), *table.notes, _plot(table.clusters), LEGEND, rows])


def _cells(row: ClusterRow) -> list[object]:
    return [
        *(str(row.node), row.name, row.size, row.tightness, row.isim, row.isdev, row.esim, row.esdev),
        *(row.labelled, f"{row.labelled_share:.1%}", row.distinct_labels, row.purity, row.entropy),
        *(row.prototype, " | ".join(row.members), terms_text(row.descriptive), terms_text(row.discriminating)),
    ]


def _plot(rows: list[ClusterRow]) -> Plot:
    figure = new_figure(10, 3.4)
    axes = figure.subplots()
    rows = sorted((row for row in rows if row.sampled), key=lambda row: row.sampled)
    colours = dict(zip(TIGHTNESS, [COLOURS[2], COLOURS[0], COLOURS[1]], strict=True))
    for word in dict.fromkeys([*TIGHTNESS, *(row.tightness for row in rows)]):
        if points := [(row.sampled, row.isim) for row in rows if row.tightness == word]:
            colour = colours.get(word, COLOURS[3])
            sizes, isims = zip(*points, strict=True)
            axes.scatter(sizes, isims, s=26, alpha=0.7, linewidths=0, label=word, color=colour)
    random = [row.random_isim for row in rows]
    axes.plot([row.sampled for row in rows], random, "--", color=COLOURS[-1], label="a random group")
    axes.set(xlabel="Sampled queries in the cluster", ylabel="ISim")
    figure.legend(loc="outside right center", frameon=False)
    return Plot(figure, "Each dot is a cluster. The higher above the line, the more alike its members are.")
