"""The paper's regression: its coefficients beside the published ones, and its chains."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from heatbench.base.figures import COLOURS, FULL_WIDTH_IN, label
from heatbench.report.page import Block, Chart, Table
from heatbench.report.surrogate.fit_tables import FitTables

_R_HAT = "R\N{NON-BREAKING HYPHEN}hat"
_HEADINGS = {
    "model": "Model",
    "term": "Term",
    "mean": "Mean",
    "low_95": "2.5\N{NO-BREAK SPACE}%",
    "high_95": "97.5\N{NO-BREAK SPACE}%",
    "r_hat": _R_HAT,
    "ess": "Effective draws",
    "standardised_mean": "Standardised mean",
    "published": "Published",
}
_MOST_TERMS_DRAWN = 12
_DRAWS_TRACED = 200
_DENSITY_WIDTH = 0.3  # of the trace's


def posterior_blocks(fit: FitTables) -> list[Block]:
    rows = fit.coefficients[list(_HEADINGS)].dropna(axis="columns", how="all")
    words = fit.target.words
    caption = f"paper fits the logarithm of {words}, and paper-linear {words} itself. R-hat should be under 1.1."
    if "published" in rows:
        caption += (
            " The published values come from the heating paper's own simulations, and it does not say whether it "
            "standardised heating, so ours are given both ways."
        )
    blocks: list[Block] = [Table(rows.rename(columns=_HEADINGS), caption, {_R_HAT: ".3f", "Effective draws": ",.0f"})]
    if len(fit.draws):
        model = fit.draws["model"].iloc[0]
        draws = fit.draws[fit.draws["model"] == model]
        terms = draws["term"].unique().tolist()
        if len(terms) > _MOST_TERMS_DRAWN:
            terms = [*terms[: _MOST_TERMS_DRAWN - 1], terms[-1]]  # The last is the error's precision.
        blocks.append(
            Chart(
                fit.chart_name("trace-and-posterior"),
                f"For each term of {model}: each chain's trace after tuning, thinned, and to its right the "
                "chain's posterior density.",
                partial(_draw_chains, draws[draws["term"].isin(terms)]),
                (FULL_WIDTH_IN, 0.3 + 1.05 * -(-len(terms) // 2)),
            )
        )
    return blocks


def _draw_chains(draws: pd.DataFrame, figure: Figure) -> None:
    """Trace and density share one set of axes, since axes are what a figure's time goes on."""
    by_term = draws.groupby("term", sort=False)
    length = int(draws["draw"].max()) + 1
    rows = -(-by_term.ngroups // 2)
    for place, (term, values) in enumerate(by_term):
        axes = figure.add_subplot(rows, 2, place + 1)
        levels = np.linspace(values["value"].min(), values["value"].max(), 60)
        for colour, (_, chain) in zip(COLOURS, values.groupby("chain"), strict=False):
            thinned = chain.iloc[:: max(1, length // _DRAWS_TRACED)]
            axes.plot(thinned["draw"], thinned["value"], color=colour, linewidth=0.5, alpha=0.8)
            density = _relative_density(chain["value"].to_numpy(), levels)
            axes.plot(length * (1.03 + _DENSITY_WIDTH * density), levels, color=colour, linewidth=1)
        is_lowest = place >= by_term.ngroups - 2
        axes.set(xticks=[0, length // 2, length] if is_lowest else [], xlabel="Draw" if is_lowest else "")
        axes.set_title(label(term), fontsize=8.5, y=1, pad=2)
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.grid(visible=False)


def _relative_density(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate with Scott's bandwidth, scaled to a peak of 1."""
    bandwidth = values.std() * len(values) ** -0.2 or 1.0
    density = np.exp(-(((levels[:, None] - values) / bandwidth) ** 2) / 2).sum(axis=1)
    return density / density.max()
