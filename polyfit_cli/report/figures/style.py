"""One look for all figures, and one colour for one thing. The palette is Okabe and Ito's."""

import io
import math
import textwrap
import warnings
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from polyfit_cli.core.solvers import SOLVERS
from polyfit_cli.core.solvers.solver import Solver
from polyfit_cli.data.dataset import Labels
from polyfit_cli.report.blocks import shortened
from polyfit_cli.report.units import columns as columns_of
from polyfit_cli.study.results import Study
from polyfit_cli.wording import printable

POINTS, TRUTH, FIT, GUIDE, SELECTED = "#333333", "#009E73", "#D55E00", "#777777", "#000000"
HIGHLIGHT, OUTLIER = "#FCF8D5", "#882255"
BIAS, VARIANCE = "#332288", "#44AA99"
MEASURES = {  # column: its name in a legend, its colour and its marker
    "train_rmse": ("train", "#0072B2", "o"),
    "validation_rmse": ("validation", "#E69F00", "s"),
    "test_rmse": ("test", "#CC79A7", "D"),
    "loo_rmse": ("leave-one-out", "#E69F00", "s"),
    "kfold_rmse": ("k-fold", "#56B4E9", "^"),
}
# The iterative methods take these in the order of their registry.
SOLVER_COLOURS = [
    "#0072B2",
    "#56B4E9",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#D55E00",
    "#882255",
    "#999933",
    "#000000",
    "#332288",
    "#44AA99",
    "#117733",
    "#AA4499",
    "#661100",
    "#6699CC",
    "#888888",
]
DASHES = ["-", "--", "-.", ":"]
WIDTH, HEIGHT, DPI = 10.0, 5.6, 120


def settings(text: str) -> Any:
    """Matplotlib's defaults and ours, whatever the user's matplotlibrc says."""
    return {
        **{key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"},
        "font.family": ["DejaVu Sans", *_fonts_for(text)],
        "font.size": 12,
        "text.parse_math": False,  # a $ in a column's name is a dollar
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 12,
        "axes.titley": 1.0,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-6, 11),
        "grid.color": "#E6E6E6",
        "lines.linewidth": 2,
        "lines.markersize": 5,
        "legend.frameon": False,
        "legend.fontsize": 11,
    }


class Picture(Figure):
    """A figure that keeps its style wherever it is drawn, and that a notebook can display."""

    def __init__(self, height: float) -> None:
        super().__init__(figsize=(WIDTH, height), dpi=DPI)
        self._style = {name: mpl.rcParams[name] for name in settings("")}

    def draw(self, renderer: Any) -> None:
        # Ticks and their labels are made only now.
        with mpl.rc_context(self._style), warnings.catch_warnings(action="ignore"):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return image(self, "png")


def image(figure: Figure, kind: str) -> bytes:
    """The contents of a `png`, `pdf` or `svg` file."""
    # Light compression is several times faster to write, and little larger for line art.
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with mpl.rc_context(settings("")), warnings.catch_warnings(action="ignore"):
        figure.savefig(file := io.BytesIO(), format=kind, **options)
    return file.getvalue()


def canvas(
    title: str,
    note: str = "",
    rows: int = 1,
    columns: int = 1,
    *,
    height: float = HEIGHT,
    **inches: float,
) -> tuple[Figure, list[Axes]]:
    """Fixed margins, in inches: an automatic layout would draw everything twice."""
    room = {
        "left": 1.0,
        "right": 0.3,
        "top": 1.15,
        "bottom": 0.7,
        "across": 1.0,
        "down": 0.5,
        **inches,
    }
    figure = Picture(height)
    panel_width = (WIDTH - room["left"] - room["right"] - room["across"] * (columns - 1)) / columns
    panel_height = (height - room["top"] - room["bottom"] - room["down"] * (rows - 1)) / rows
    layout = {
        "left": room["left"] / WIDTH,
        "right": 1 - room["right"] / WIDTH,
        "top": 1 - room["top"] / height,
        "bottom": room["bottom"] / height,
        "wspace": room["across"] / panel_width,
        "hspace": room["down"] / panel_height,
    }
    axes = figure.subplots(rows, columns, squeeze=False, gridspec_kw=layout)
    figure.text(0.02, 1 - 0.34 / height, label(title, 72), size=15, weight="bold")
    figure.text(0.02, 1 - 0.6 / height, label(note, 118), size=10.5, color="#555555")
    return figure, list(axes.flat)


def make_room(axes: Axes) -> None:
    """For long tick labels, such as those of 10 MHz measured to a millihertz."""
    x_digits, y_digits = (
        0
        if axis.get_scale() == "log"
        else max(map(len, axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))))
        for axis in (axes.xaxis, axes.yaxis)
    )
    if x_digits > 7:
        axes.locator_params("x", nbins=3)
    if y_digits > 6:
        box, left = axes.get_position(), (0.55 + 0.11 * y_digits) / WIDTH
        axes.set_position((left, box.y0, box.x1 - left, box.height))


def logarithmic(axis: Axis, low: float, high: float) -> None:
    """Label a log axis in plain numbers, at enough places to read it however short it is."""
    decades = math.log10(high / low)
    if decades < 1:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2 else (1,), numticks=7))
    axis.set_major_formatter(StrMethodFormatter("{x:.12g}" if decades < 1 else "{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def legend_above(figure: Figure, handles: list[Artist]) -> None:
    """Between the title and the axes, where it can cover no data."""
    top = 1 - 0.68 / figure.get_figheight()
    figure.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(0.008, top),
        ncols=len(handles),
        columnspacing=1.3,
        handlelength=1.7,
        borderaxespad=0.2,
    )


def legend_beside(figure: Figure, axes: Axes, handles: list[Artist]) -> None:
    box = axes.get_position()
    figure.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(box.x1 + 0.005, box.y1 + 0.02),
        fontsize=10,
    )


def label(text: str, most: int = 70) -> str:
    return shortened(printable(text), most)


def names(study: Study) -> tuple[str, str]:
    """Of the values that were fitted."""
    labels = study.dataset.labels if study.dataset else Labels()
    x, y = columns_of(labels)
    return axis_labels(labels._replace(x=x.fitted_name, y=y.fitted_name))


def axis_labels(labels: Labels) -> tuple[str, str]:
    since = f" ({labels.since.strip()})" if labels.date_origin else ""
    return label(labels.x) + since, label(labels.y, 45)


def held(study: Study, *free: str) -> str:
    """Where a figure cuts the axes that it does not show."""
    always = [name for name in ("sample_size", "sigma", "order", "lambda") if study.spec[name]]
    fixed = [name for name in dict.fromkeys([*always, *study.varying]) if name not in free]
    return study.describe(study.focus, *fixed)


def first_draw(study: Study) -> str:
    """The start of a note, where a figure shows one draw of many."""
    return "First draw; " if study.spec.repeats > 1 else ""


def selected_label(study: Study) -> str:
    return (
        "selected (first draw)" if study.spec.repeats > 1 and not study.pools_draws else "selected"
    )


def marker(count: int, shape: str = "o") -> str:
    """A line of many points has no marker."""
    return shape if count <= 25 else ""


def solver_line(solver: Solver, earlier: list[Solver]) -> dict[str, Any]:
    """A method keeps its colour; its variants differ in their dashes."""
    position = [name for name, method in SOLVERS.items() if method.iterates].index(solver.name)
    variant = sum(other.name == solver.name for other in earlier)
    return {
        "color": SOLVER_COLOURS[position % len(SOLVER_COLOURS)],
        "linestyle": DASHES[(position + variant) % len(DASHES)],
        "label": folded(solver.label, 23),
    }


def folded(text: str, width: int) -> str:
    """Break a label between its settings."""
    spaced = text if len(text) <= width else text.replace("(", " (")
    return textwrap.fill(spaced, width, break_on_hyphens=False, break_long_words=False)


@cache
def _fonts_for(text: str) -> list[str]:
    """Installed fonts for the characters that the default font lacks."""
    default = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    lacking = {
        ord(char) for char in text if char.isprintable() and not default.get_char_index(ord(char))
    }
    families = []
    for path in sorted(font_manager.findSystemFonts() if lacking else [], key=_plainest_first):
        try:
            font = font_manager.get_font(path)
            if found := {code for code in lacking if font.get_char_index(code)}:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= found
        except OSError, RuntimeError:  # a font that FreeType cannot scale or open
            continue
        if not lacking:
            break
    return families


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    name = path.lower()
    return (
        any(word in name for word in ("bold", "italic", "light", "lastresort")),
        "serif" in name,
        name,
    )
