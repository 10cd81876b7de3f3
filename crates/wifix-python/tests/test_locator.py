"""Locator: the command's models and fixes, behind scikit-learn's conventions."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import wifix
from wifix.splits import Folds, HoldOut


def test_a_model_from_a_frame_is_the_commands_own(command, demo, survey, tmp_path):
    command("train", demo / "survey.csv", "-o", tmp_path / "theirs", "--seed", 3)
    wifix.Locator(seed=3).fit(survey).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


@pytest.mark.filterwarnings("ignore::wifix.SurveyWarning")
@pytest.mark.parametrize("option", ["best_guess", "track", "smooth"])
def test_fixes_are_the_commands(demo, locator, scans, fixes_of, option):
    flag = "--" + option.replace("_", "-")
    expected = fixes_of(demo / "site.model", demo / "scans.csv", flag)
    assert_frame_equal(locator.locate(scans, **{option: True}), expected)


def test_a_track_draws_on_earlier_scans(locator, scans):
    still = scans.iloc[[0] * 5 + [200]].assign(
        device="phone", time=range(1_700_000_000, 1_700_000_006)
    )
    alone, tracked = (locator.locate(still, True, track=track) for track in (False, True))
    assert tracked.x.iloc[-1] != alone.x.iloc[-1]
    with pytest.warns(wifix.SurveyWarning, match="lack a `device`"):
        locator.locate(still.drop(columns="device"), track=True)


def test_down_access_points_are_the_commands(demo, locator, scans, signals, fixes_of):
    expected = fixes_of(demo / "site.model", demo / "scans.csv", "--down", signals[0])
    assert_frame_equal(locator.locate(scans, down=signals[:1]), expected)
    with pytest.raises(wifix.Error, match="no access point `nowhere`"):
        locator.locate(scans, down=["nowhere"])


def test_fixes_keep_the_index_and_the_kind_of_frame(demo, locator, scans):
    shuffled = scans.sample(frac=1, random_state=0)
    fixes = locator.locate(shuffled).drop(columns="scan")
    assert_frame_equal(fixes.sort_index(), locator.locate(scans).drop(columns="scan"))
    of_polars = locator.locate(pl.read_csv(demo / "scans.csv"))
    assert_frame_equal(of_polars.to_pandas(), locator.locate(scans))
    assert dict(locator.locate(scans[:0]).dtypes) == dict(locator.locate(scans).dtypes)


def test_one_scan_has_the_fix_that_it_has_in_a_batch(command, demo, locator, scans, signals):
    lines = command("locate", demo / "site.model", demo / "scans.csv", "--format", "jsonl")
    for row, line in zip(scans[signals][:50].to_dict("records"), lines.splitlines(), strict=False):
        assert locator.locate_one(row) == json.loads(line) | {"scan": 1}
    assert locator.locate_one({})["status"] == "no-signal"
    for wrong in ({"ap": "loud"}, {"ap": 58}):
        with pytest.raises(wifix.Error, match="ap"):
            locator.locate_one(wrong)


def test_arrays_give_a_model_for_a_table_with_no_header(survey, scans, signals, fixes_of, tmp_path):
    X, y = survey[signals].fillna(100).to_numpy(), survey[["x", "y"]].to_numpy()
    model = wifix.Locator("knn").fit(X, y)
    model.save(tmp_path / "model")
    new = scans[signals].fillna(100)
    new.to_csv(tmp_path / "new.csv", header=False, index=False)
    expected = fixes_of(tmp_path / "model", tmp_path / "new.csv", "--best-guess")
    for same in (
        new.to_numpy(),
        scans[signals].to_numpy(),
        sparse.csr_array(scans[signals].fillna(0)),
    ):
        np.testing.assert_array_equal(model.predict(same), expected[["x", "y"]])
    with pytest.raises(wifix.Error, match=f"expected {len(signals)} columns, found 3"):
        model.predict(X[:, :3])


def test_an_array_cannot_stand_for_named_access_points(locator, scans, signals):
    with pytest.raises(wifix.Error, match="have names"):
        locator.predict(scans[signals].to_numpy())


@pytest.mark.parametrize("places", [[3, 7], ["hall", "den"], [1.0, 2.0], [True, False]])
def test_predict_gives_the_kind_of_place_that_it_learnt(places):
    X = np.repeat([[-40, -80], [-80, -40]], 10, axis=0) + np.arange(20)[:, None] % 5
    y = np.repeat(places, 10)
    for given in (y, pd.Series(y, dtype="category"), pd.DataFrame({"room": y})):
        model = wifix.Locator("knn").fit(X, given)
        assert model.predict(X).tolist() == y.tolist()
        assert model.score(X, y) == 1
        assert model.predict([[np.nan, np.nan]]).tolist() == [None]


def test_predict_gives_the_columns_of_y_in_their_order(survey, scans, signals):
    model = wifix.Locator("knn").fit(survey[signals], survey[["y", "device", "x", "floor"]])
    expected = model.locate(scans, best_guess=True)[["y", "x", "floor"]].astype(float)
    np.testing.assert_array_equal(model.predict(scans), expected)


def test_the_fixes_of_a_long_table_have_its_ids(locator, scans, signals):
    long = scans[:3].assign(scan_id=[30, 10, 20]).melt("scan_id", signals, "bssid", "rssi").dropna()
    expected = dict(zip([30, 10, 20], locator.locate(scans[:3]).x, strict=True))
    assert locator.locate(long).x.to_dict() == expected
    assert dict(locator.locate(pl.from_pandas(long))["scan_id", "x"].rows()) == expected


def test_a_score_says_what_it_leaves_out(locator, scans, signals):
    scans.loc[5:, signals] = np.nan
    with pytest.warns(wifix.SurveyWarning, match=f"no known access point: {len(scans) - 5}"):
        locator.score(scans)


def test_score_is_minus_the_mean_error(locator, scans):
    errors = np.hypot(*(locator.predict(scans) - scans[["x", "y"]].to_numpy()).T)
    assert locator.score(scans) == pytest.approx(-np.nanmean(errors))


def test_it_is_pickled_and_cloned(locator, scans):
    assert_frame_equal(pickle.loads(pickle.dumps(locator)).locate(scans), locator.locate(scans))
    assert clone(locator).get_params() == {"pipeline": "fusion", "seed": 0}
    with pytest.raises(NotFittedError):
        clone(locator).locate(scans)


def test_model_selection_runs_in_other_processes(demo, survey):
    scores = [
        cross_val_score(wifix.Locator("knn"), X, cv=Folds(3), n_jobs=jobs, error_score="raise")
        for X, jobs in [(survey, 1), (wifix.read(demo / "survey.csv"), 2)]
    ]
    np.testing.assert_allclose(*scores)
    search = GridSearchCV(
        wifix.Locator(wifix.stages.KnnClassifier()),
        {"pipeline__k": [5, 900]},
        cv=HoldOut(),
        n_jobs=2,
    )
    assert search.fit(survey).best_params_ == {"pipeline__k": 5}


def test_calibration_scans_are_the_commands(command, demo, survey, scans, tmp_path):
    options = ["--pipeline", "knn", "--calibrate-on", demo / "scans.csv"]
    command("train", demo / "survey.csv", "-o", tmp_path / "theirs", *options)
    wifix.Locator("knn").fit(survey, calibrate_on=scans).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_files_that_are_no_model_are_refused_and_kept(locator, tmp_path):
    path = tmp_path / "notes.txt"
    with pytest.raises(FileNotFoundError, match="notes.txt"):
        wifix.Locator.load(path)
    path.write_bytes(pickled := pickle.dumps(locator))
    with pytest.raises(wifix.Error, match="not a wifix model"):
        wifix.Locator.load(path)
    with pytest.raises(wifix.Error, match="not overwritten"):
        locator.save(path)
    assert path.read_bytes() == pickled


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"pipeline": "fusoin"}, "the built-in ones are fusion"),
        ({"pipeline": {"type": "knn", "kk": 3}}, "unknown field `kk`"),
        ({"pipeline": 3}, "a pipeline is a name"),
        ({"seed": -1}, "`seed` must be"),
    ],
)
def test_bad_settings_are_named(survey, settings, cause):
    with pytest.raises(wifix.Error, match=cause):
        wifix.Locator(**settings).fit(survey)
