"""Figures in the house style, without pyplot and without touching matplotlib's global settings."""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, NullFormatter, StrMethodFormatter

COLOURS = ["#2f6fde", "#e07b1a", "#1d9a6c", "#c8404f", "#8259c9", "#1aa3b8", "#a8862b", "#6b7482"]
INK, FAINT = "#39414d", "#e3e6eb"
LONGEST_NAME = 48
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class HouseFigure(Figure):
    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        axes = super().add_subplot(*args, **kwargs)
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(INK)
        axes.tick_params(colors=INK, labelsize=9)
        axes.grid(color=FAINT, linewidth=0.8)
        axes.set_axisbelow(True)
        return axes


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches; 10 fills the page. Add axes with `subplots`. Its text is never read as mathematics."""
    return HouseFigure(figsize=(width, height), layout="constrained")


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """A long name keeps its end, which tells it from its siblings."""
    return name if len(name) <= longest else "…" + name[-longest:]


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(shortened, names)))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False, axis="y")


def data_address(figure: Figure) -> str:
    """The figure as the address of an SVG image. Equal figures give equal bytes."""
    for axes in figure.axes:
        _plain_log_ticks(axes)
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    drawing = io.StringIO()
    style = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "protolabel"}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type, unused-ignore]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "data:image/svg+xml;base64," + base64.b64encode(NOT_IN_XML.sub("", drawing.getvalue()).encode()).decode()


def _plain_log_ticks(axes: Axes) -> None:
    """matplotlib writes its own labels for a log scale as mathematics."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatter):
            axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_formatter(NullFormatter())
