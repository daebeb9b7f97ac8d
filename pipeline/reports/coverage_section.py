"""The report's section on answering only where the model is sure."""

from matplotlib.ticker import PercentFormatter

from pipeline.evaluation.coverage import Coverage
from pipeline.reports.page import PageTable, Plot, Section, new_figure

RATES = (0.99, 0.95, 0.9, 0.8, 0.7)
GUIDE = (
    "With --precision, the model answers only the queries that it is surest of. The expected curve is the cautious "
    "estimate that sets the cutoff. It rests on the training labels and on {:,} answers from the random sample."
)


def coverage_section(coverage: Coverage) -> Section:
    figure = new_figure(8, 3.2)
    axes, cutoffs = figure.subplots(), coverage.expected.cutoffs
    axes.plot([each.coverage for each in cutoffs], [each.precision for each in cutoffs], label="Expected")
    if coverage.measured:
        axes.plot(*zip(*coverage.measured, strict=True), label=f"Measured ({coverage.source})")
    axes.set(xlim=(0, 1), xlabel="Distinct queries that get a category", ylabel="Right")
    axes.set_ylim(top=1.01)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(frameon=False, loc="lower left")
    found = {rate: coverage.expected.cutoff(rate) for rate in RATES}
    rows = [[f"{rate:.0%}", f"{cutoff.coverage if cutoff else 0:.0%}"] for rate, cutoff in found.items()]
    plot = Plot(figure, "Precision against coverage, with the surest answers on the left.")
    table = PageTable(["To be right this often", "It answers this share"], rows)
    return Section("Precision against coverage", [GUIDE.format(coverage.expected.checked), plot, table])
