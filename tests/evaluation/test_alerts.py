import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.evaluation.alerts import CLEAR_AFTER_S, alert_scores, alert_state, assess, contingency_scores, log_history
from engine.record import SECOND
from tests.evaluation.forecast_tables import START, current, persistence, table, walk


def alerts_for(gic, probability, level_a=10):
    return assess(table(gic, 600, "peak", model=persistence), np.asarray(probability), gic, level_a)


def minutes(times):
    return ((times - START) / pd.Timedelta("1min")).tolist()


def test_the_worked_example():
    found = contingency_scores(hits=239, false_alarms=1886, misses=193, correct_negatives=102871)
    assert (f"{found['pod']:.1%}", f"{found['pofd']:.1%}", f"{found['hss']:.2f}") == ("55.3%", "1.8%", "0.18")


def test_scores_agree_with_the_scores_package():
    with warnings.catch_warnings(action="ignore"):
        import scores
        import xarray

    gic = walk(4000, cadence_s=10)
    level = gic.abs().quantile(0.7)
    states = alerts_for(gic, (gic.abs() / level).clip(0, 1) ** 40, level).states
    found = alert_scores(states).drop(columns="known")
    known = states.dropna()
    assert len(known) == len(states) - 60

    event = xarray.DataArray(known["event"].to_numpy())
    for source, alert, probability in [("model", "alert", "probability"), ("persistence",) * 3]:
        oracle = scores.categorical.BinaryContingencyManager(xarray.DataArray(known[alert].to_numpy(float)), event)
        counts = oracle.get_counts()
        expected = [
            *(counts[name] for name in ("tp_count", "fn_count", "fp_count", "tn_count")),
            oracle.probability_of_detection(),
            oracle.probability_of_false_detection(),
            oracle.heidke_skill_score(),
            scores.probability.brier_score(xarray.DataArray(known[probability].to_numpy(float)), event),
        ]
        assert min(expected) > 0
        assert found.loc[source].tolist() == pytest.approx([float(value) for value in expected])


def test_scores_at_a_clock_count_only_the_forecasts_whose_ten_minutes_have_passed():
    states = alerts_for(current(np.zeros(60), 60), np.zeros(60)).states
    assert alert_scores(states, START + pd.Timedelta("15min"))["correct_negatives"].tolist() == [6, 6]


def test_the_log_names_each_outcome():
    gic, probability = np.zeros((2, 100))
    gic[[0, 24, 25, 60]] = 11, -10, 12, 15
    gic[70] = 6553.4  # a wrapped value is no current
    probability[[*range(20, 25), 40, 99]] = 0.9
    log = alerts_for(current(gic, 60), probability).log
    assert log["outcome"].tolist() == ["under way", "hit", "false alarm", "miss", "open"]
    assert minutes(log["raised"]) == [0, 20, 40, 60, 99]
    assert minutes(log["cleared"]) == pytest.approx([3, 28, 43, 63, np.nan], nan_ok=True)
    assert minutes(log["decided"]) == pytest.approx([0, 24, 43, 60, np.nan], nan_ok=True)
    assert log["lead_s"].dropna().tolist() == [240]


def test_the_history_of_the_log_equals_the_log_of_a_record_cut_short():
    rng = np.random.default_rng(3)
    gic, probability = current(rng.normal(size=300) * 4.5, 60), rng.random(300) ** 9
    history = log_history(alerts_for(gic, probability).log)
    assert {"hit", "miss", "false alarm", "open"} <= set(history["outcome"])
    for cut in range(40, 300, 7):
        then = history[history["known"] <= gic.index[cut]].drop_duplicates("entry", keep="last")
        log = alerts_for(gic[: cut + 1], probability[: cut + 1]).log
        pd.testing.assert_frame_equal(then[log.columns].reset_index(drop=True), log)


def test_a_quiet_record_has_an_empty_log_and_no_detection_rate():
    alerts = alerts_for(current(np.zeros(30), 60), np.zeros(30))
    assert alerts.log.empty
    assert alert_scores(alerts.states)[["pod", "hss"]].isna().all(axis=None)


def test_a_probability_that_hovers_at_the_threshold_gives_one_alert():
    probability = 0.5 + np.random.default_rng(0).normal(0, 0.15, 500)
    assert len(alerts_for(current(np.zeros(500), 10), probability).log) == 1


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(1, 200), st.sampled_from([0, 0.1, 0.4, 0.6, np.nan])), min_size=2, max_size=60))
def test_the_state_is_causal_and_never_brief(rows):
    steps, probability = map(np.array, zip(*rows, strict=True))
    issued = np.cumsum(steps) * SECOND
    state = alert_state(issued, probability)
    half = len(rows) // 2
    assert (alert_state(issued[:half], probability[:half]) == state[:half]).all()
    assert state[probability >= 0.5].all()
    switches = issued[np.diff(state, prepend=False)]
    assert (np.diff(switches)[::2] >= CLEAR_AFTER_S * SECOND).all()
