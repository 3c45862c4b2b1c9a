"""What the pages tell a reader who does not know our names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from heatbench import forecast
from heatbench.base.figures import drawn
from heatbench.model.forecast.registry import BUILT_IN
from heatbench.report import glossary
from heatbench.report.forecast.explain import findings, local_chart
from heatbench.report.forecast.feature_words import feature_words
from heatbench.report.model_styles import model_style
from heatbench.report.page import Notice

TIMES = pd.date_range("2024-01-01", periods=240, freq="h")


class ToldTheFuture:
    uses_future_inputs = True

    def predict(self, past, future):
        return [20] * len(future)


def test_the_study_opens_with_what_was_simulated_and_recommends_the_model_that_predict_uses(study_report):
    page = study_report.read_text("utf-8")
    first_screen = page.partition("<body>")[2].partition('<section id="section-1">')[0]
    assert "is against EnergyPlus" in first_screen
    assert "Use the refined surrogate" in first_screen
    assert "<dt>refined</dt>" in first_screen
    assert '<tr class="bold"><td>refined</td>' in page
    assert "recommended surrogate, refined" in page
    assert [page.count(f"<dt>{name}</dt>") for name in glossary.SURROGATES] == [1] * 5
    assert page.count("doi:10.3390/buildings16101853") == 1


def test_every_forecaster_is_in_the_glossary_and_has_a_look_of_its_own():
    assert set(BUILT_IN) <= set(glossary.FORECASTERS)
    names = [*BUILT_IN, "mine:A", "mine:B"]
    assert len({tuple(model_style(name, names).values()) for name in names}) == len(names)
    assert all(model_style(name, names) == model_style(name, names[::-1]) for name in names)


def test_a_backtest_says_how_far_to_trust_and_its_worst_miss():
    # Persistence errs by 0.3 K for each hour ahead, and by 5 K more at the one odd reading.
    room_c = 0.3 * np.abs(np.arange(240) - 140) + 5 * (np.arange(240) == 230)
    result = forecast.backtest(pd.DataFrame({"time": TIMES, "room_c": 5 + room_c}), models=["persistence"])
    decision = result._sections()[0].findings[0]
    assert "trust persistence up to 3 h ahead" in decision
    assert "At 8 h, allow 2.4 K" in decision
    assert "worst miss was 7.4 K" in decision


@pytest.mark.parametrize(("columns", "claims"), [({}, []), ({"outdoor_c": np.arange(240) % 9}, ["true weather of"])])
def test_a_backtest_claims_only_the_inputs_that_the_log_had(columns, claims):
    log = pd.DataFrame({"time": TIMES, "room_c": 20 + np.sin(np.arange(240) / 4), **columns})
    (section,) = forecast.backtest(log, models=["persistence"], forecasters=[ToldTheFuture])._sections()
    notices = [block.text for block in section.blocks if isinstance(block, Notice)]
    assert [claim for claim, notice in zip(claims, notices, strict=True) if claim in notice] == claims
    assert ("told the future" in section.findings[1]) == bool(claims)


def test_the_comfort_page_opens_with_the_remedy_and_says_that_nights_count():
    log = pd.DataFrame({"time": TIMES, "room_c": 19 + 0.1 * (np.arange(240) % 3)})
    remedy, shares = forecast.comfort(log)._sections()[0].findings
    assert "K warmer" in remedy
    assert "Nights, weekends and holidays count" in shares


def test_every_input_has_plain_words(explanation):
    names = explanation.local["worst"].table["feature"]
    assert [name for name in names if feature_words(name) == name.replace("_", " ")] == []


def test_a_miss_that_no_input_explains_is_said_and_drawn_to_scale(explanation):
    worst = explanation.local["worst"]
    unforeseen = replace(worst, actual_c=worst.predicted_c - 6, table=worst.table.assign(shap_k=0.001, lime_k=0.001))
    finding = findings(replace(explanation, local={"worst": unforeseen}))[-1]
    assert "a miss of 6.0 K" in finding
    assert "did not see the cause coming" in finding
    assert drawn(local_chart(unforeseen, "why", "").draw).axes[0].get_xlim()[0] <= -6
