"""Evaluations, comparisons and splits."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import wifix
from wifix.splits import Folds, HoldOut


def test_an_evaluation_is_the_commands(command, demo, locator, scans, tmp_path):
    files = demo / "site.model", demo / "scans.csv"
    result = wifix.evaluate(locator, scans)
    assert dict(result) == json.loads(command("evaluate", *files, "--json"))
    assert repr(result) == command("evaluate", *files).rstrip()
    assert result.errors.mean() == pytest.approx(result["mean_error"])
    result.report.save(tmp_path / "report.html")
    assert "<svg" in (tmp_path / "report.html").read_text()


def test_a_comparison_is_the_commands(command, demo, survey):
    options = ["--pipeline", "knn", "--folds", 2, "--seed", 5, "--json"]
    [expected] = json.loads(command("compare", demo / "survey.csv", *options))
    result = wifix.compare(survey, ["knn", KNeighborsClassifier(300)], folds=2, seed=5)
    for key in ("mean_error", "mean_error_interval", "trainings"):
        assert result.to_frame().loc["knn", key] == expected[key]
    assert result.pairs().iloc[0][["pipeline", "verdict"]].tolist() == ["knn", "better"]


def test_names_stay_text_and_one_failure_costs_no_other_result(survey, scans):
    pipelines = {"<script>": "knn", "<b>": KNeighborsClassifier(-1)}
    with pytest.warns(wifix.SurveyWarning, match="<b> failed"):
        result = wifix.compare(survey, pipelines, test=scans)
    assert result.to_frame().index.tolist() == ["<script>"]
    for html in (result._repr_html_(), result.report.html, result.report._repr_html_()):
        assert "<script>" not in html and "<b> failed" not in html and "script&" in html


@pytest.mark.parametrize("seed", range(3))
def test_no_point_is_on_both_sides(survey, signals, seed):
    survey = survey.sample(frac=1, random_state=seed)
    points = survey.groupby(["x", "y", "floor"], dropna=False).ngroup().to_numpy()
    X, labels = np.zeros((len(survey), 2)), survey.drop(columns=signals)
    ways = [
        (survey,),
        (wifix.read(survey),),
        (X, labels[["x", "y"]].to_numpy()),
        (X, points, labels),
        (survey, points % 3),
        (pd.DataFrame({"feature": points}), labels[["x", "y"]]),
    ]
    for given in ways:
        folds = list(Folds(4, seed=seed).split(*given))
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(survey)))
        assert all(not set(points[train]) & set(points[test]) for train, test in folds)


def test_groups_devices_and_times_are_held_out_whole(survey):
    groups = np.arange(len(survey)) % 7
    [(train, test)] = HoldOut().split(survey, groups=groups)
    assert len(test) > 0 and not set(groups[train]) & set(groups[test])
    [(train, test)] = HoldOut(by="device").split(survey.assign(device=groups))
    assert len(test) > 0 and not set(groups[train]) & set(groups[test])
    [(train, test)] = HoldOut(by="time").split(survey.assign(time=1.7e9 + groups))
    assert groups[train].max() < groups[test].min()


def test_rows_that_are_not_scans_are_refused(survey, signals):
    long = (
        survey.reset_index(names="scan").melt(["scan", "x", "y"], signals, "bssid", "rssi").dropna()
    )
    with pytest.raises(wifix.Error, match="give the Survey"):
        next(Folds().split(long))


def test_a_split_that_could_leak_says_so(survey, signals):
    with pytest.raises(wifix.Error, match="no positions or places"):
        next(Folds().split(survey[signals]))
    walk = np.column_stack([np.arange(len(survey)) * 0.7, np.zeros(len(survey))])
    for y in (survey.building.astype(str), walk):
        for X in (survey[signals], survey[signals].to_numpy()):
            with pytest.warns(wifix.SurveyWarning, match="may fall on both sides"):
                next(Folds().split(X, y))
