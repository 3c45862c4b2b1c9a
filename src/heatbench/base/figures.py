"""The one figure style, and saving a figure as SVG and PNG."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from heatbench.base.files import replacing

# Okabe and Ito's colour-blind-safe palette, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#6b7280"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
FULL_WIDTH_IN = 7.2

_PNG_DPI, _SCREEN_DPI = 200, 110
_LONGEST_LABEL = 28
_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
    "Noto Serif CJK SC",
    "Noto Serif CJK JP",
)


class NotebookFigure(Figure):
    """A figure that a notebook shows although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        with _styled():
            self.savefig(png := io.BytesIO(), format="png", dpi=_SCREEN_DPI)
        return png.getvalue()


def drawn(draw: Callable[[Figure], object], size_in: tuple[float, float] = (FULL_WIDTH_IN, 3.4)) -> Figure:
    """A new figure in our style, filled by `draw`."""
    with _styled():
        figure = NotebookFigure(figsize=size_in, layout="constrained")
        draw(figure)
        for axes in figure.axes:
            _write_log_ticks_plainly(axes)
    return figure


def save_figure(
    draw: Callable[[Figure], object], stem: Path, size_in: tuple[float, float] = (FULL_WIDTH_IN, 3.4)
) -> Path:
    """Write what `draw` draws as `stem`.svg and `stem`.png, and return the SVG's path."""
    return save_drawn(drawn(draw, size_in), stem)


def save_drawn(figure: Figure, stem: Path) -> Path:
    """Write the figure as `stem`.svg and `stem`.png, and return the SVG's path."""
    svg, png = (stem.with_name(f"{stem.name}.{kind}") for kind in ("svg", "png"))
    with _styled():
        with replacing(png) as scratch:
            figure.savefig(scratch, dpi=_PNG_DPI)
        figure.set_layout_engine("none")  # Laying out is half the cost, and is done already.
        with replacing(svg) as scratch:
            figure.savefig(scratch, metadata={"Date": None})
    return svg


def panels(figure: Figure, count: int, columns: int = 3, **sharing: Any) -> Sequence[Axes]:
    """`count` axes in rows of up to `columns`."""
    columns = min(columns, count)
    grid = list(figure.subplots(-(-count // columns), columns, squeeze=False, **sharing).flat)
    for spare in range(count, len(grid)):
        grid[spare].remove()
        grid[spare - columns].tick_params(labelbottom=True)
    return grid[:count]


def label(name: object) -> str:
    """A user's name, fit for a legend or a title: printable, short, and not hidden for a leading `_`."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > _LONGEST_LABEL:
        text = f"{text[: _LONGEST_LABEL // 2]}…{text[1 - _LONGEST_LABEL // 2 :]}"
    return f" {text}" if text.startswith("_") else text


def _write_log_ticks_plainly(axes: Axes) -> None:
    """Matplotlib's own log labels are mathtext, which the style turns off."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            low, high = sorted(axis.get_view_interval())
            if high < 40 * low:
                axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:,g}"))
            axis.set_minor_formatter(ticker.NullFormatter())
            axis.set_tick_params(labelsize=7.5)  # so that 10,000 clears 100,000 in a narrow panel


@contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(_style()), warnings.catch_warnings():
        # The SVG keeps text as text, so the reader's browser draws what this machine has no font for.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@cache
def _style() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    cjk = [name for name in _CJK_FONTS if name in installed][:1]
    # Some of these have no bold, which Matplotlib would report for a title with no Chinese in it.
    logging.getLogger(font_manager.__name__).addFilter(lambda record: not any(n in record.getMessage() for n in cjk))
    return {
        "font.family": ["DejaVu Sans", *cjk, "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 8.5,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "heatbench",
        "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
        "axes.formatter.useoffset": False,
        "axes.formatter.use_mathtext": False,
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.edgecolor": GREY,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e5e7eb",
        "grid.linewidth": 0.6,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": "black",
        "ytick.labelcolor": "black",
        "lines.linewidth": 1.6,
        "lines.markersize": 4,
        "legend.frameon": False,
        "image.cmap": "cividis",
    }
