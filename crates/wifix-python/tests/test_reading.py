"""Every way in gives the same scans."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import wifix

A, B = "02:00:00:00:01:0a", "02:00:00:00:01:0b"
TIMES = [1706693400.0, 1706693460.0]
WIDE = pd.DataFrame({"place": ["hall", "den"], "time": TIMES, A: [-40, np.nan], B: [-71, -55]})
HEARD = [{A: -40, B: -71}, {B: -55}]
DATED = WIDE.assign(time=pd.to_datetime(TIMES, unit="s", utc=True).tz_convert("Asia/Tokyo"))
LONG = pd.DataFrame(
    {
        "scan": [1, 1, 2],
        "room": ["hall", "hall", "den"],
        "time": np.repeat(TIMES, [2, 1]),
        "bssid": [A, B, B],
        "rssi": [-40, -71, -55],
    }
)
LISTED = WIDE[["place", "time"]].assign(readings=HEARD)

LAYOUTS = {
    "wide": WIDE,
    "marked": WIDE.fillna(100).astype({A: "int8"}),
    "nullable": WIDE.convert_dtypes(),
    "arrow": WIDE.convert_dtypes(dtype_backend="pyarrow"),
    "sparse": WIDE.astype({A: pd.SparseDtype(float)}),
    "objects": WIDE.astype(object),
    "category": WIDE.astype({"place": "category"}),
    "upper case": WIDE.rename(columns=str.upper),
    "dated": DATED,
    "indexed": DATED.set_index(["time", "place"]),
    "long": LONG,
    "listed": LISTED,
    "dicts": LISTED.to_dict("records"),
    "polars": pl.from_pandas(DATED),
    "polars long": pl.from_pandas(LONG),
    "polars listed": pl.from_pandas(LISTED),
}


def table(survey):
    return survey.to_frame()[WIDE.columns].reset_index(drop=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_scans(layout):
    assert_frame_equal(table(wifix.read(LAYOUTS[layout])), WIDE, check_dtype=False)


@pytest.mark.parametrize("ids", [["q", "q", "p"], [9, 9, 4]])
def test_a_long_table_goes_by_its_ids(ids):
    long = LONG.assign(scan=ids).drop(columns="room")
    y = pd.DataFrame({"scan": ids, "place": LONG.room})
    for given in (y, y.groupby("scan").first(), y.groupby("scan").place.first()):
        assert wifix.read(long, given).labels.place.to_dict() == {ids[0]: "hall", ids[2]: "den"}
    with pytest.raises(wifix.Error, match="joined by its column of scan ids"):
        wifix.read(long, ["hall", "den"])
    with pytest.raises(wifix.Error, match=f"different labels for the scan {ids[0]}"):
        wifix.read(long, y.assign(place=["a", "b", "c"]))


def test_numbers_that_name_access_points_are_names():
    frame = pd.DataFrame({7: [-40, -70], 3: [-60, -50]})
    assert wifix.read(frame).access_points == ["7", "3"]
    assert wifix.read(frame.set_axis([0, 1], axis=1).rename_axis("row")).labels.empty


def test_heights_in_y_are_not_taken_for_floors():
    y = [[0, 1, 0], [30, 4, 7.4]]
    assert wifix.read(HEARD, y, floor_height=3.7).labels.floor.tolist() == ["0", "2"]
    with pytest.raises(wifix.Error, match="floor_height"):
        wifix.read(HEARD, y)


def test_y_in_other_shapes():
    assert wifix.read(HEARD, pd.Series([(0, 1), (30, 4)])).labels.x.tolist() == [0, 30]
    survey = wifix.read(WIDE[[A, B]], pd.DataFrame({"Sektor": [3, 4]}))
    assert survey.labels.place.tolist() == ["3", "4"]
    assert not [note for note in survey.notes if "--" in note]
    with pytest.warns(wifix.SurveyWarning, match="another order"):
        wifix.read(WIDE, WIDE.place[::-1])


def test_a_frame_with_no_header_is_read_as_its_file_is(tmp_path):
    path = tmp_path / "rooms.csv"
    path.write_text("".join(f"{-40 - row},{-80 + row},{row // 10 + 1}\n" for row in range(20)))
    expected = wifix.read(path, columns={"place": 3}).to_frame()
    for frame in (pd.read_csv(path, header=None), pl.read_csv(path, has_header=False)):
        assert_frame_equal(wifix.read(frame, columns={"place": 3}).to_frame(), expected)


def test_y_replaces_where_the_scans_say_they_are():
    labels = wifix.read(WIDE, [[0, 1, 2], [30, 4, 2]]).labels
    assert labels.to_dict("list") == {"x": [0, 30], "y": [1, 4], "floor": ["2", "2"], "time": TIMES}
    named = pd.DataFrame({"Zimmer": ["a", "b"]})
    assert wifix.read(HEARD, named, columns={"place": "Zimmer"}).labels.place.tolist() == ["a", "b"]
    with pytest.raises(wifix.Error, match="2 scans, but 3 rows"):
        wifix.read(WIDE, ["a", "b", "c"])


def test_degrees_in_an_array_are_not_taken_for_metres():
    y = [[4.40213, 51.21941], [4.40377, 51.22012]]
    with pytest.raises(wifix.Error, match="if they are degrees"):
        wifix.read(HEARD, y)
    assert wifix.read(HEARD, y, columns={"lon": "x", "lat": "y"}).labels.lat[0] == 51.21941


def test_scans_that_are_left_out_take_their_index_along():
    frame = WIDE.set_axis(["p", "q"])
    assert wifix.read(frame.assign(place=[None, "den"]), skip_unlabelled=True).index.tolist() == [
        "q"
    ]
    assert wifix.read(frame, [None, "den"], skip_unlabelled=True).index.tolist() == ["q"]


def test_a_reordered_survey_keeps_its_index_too():
    survey = wifix.read(WIDE.set_axis(["p", "q"]))[[1, 0, 1]]
    assert wifix.read(survey, ["a", None, "b"], skip_unlabelled=True).index.tolist() == ["q", "q"]


def test_a_survey_is_sliced_pickled_and_read_again(demo):
    survey = wifix.read(demo / "survey.csv")
    whole = survey.to_frame()
    assert survey.shape == survey.readings.shape
    assert_frame_equal(survey[whole.x > 10].to_frame(), whole[whole.x > 10])
    assert_frame_equal(pickle.loads(pickle.dumps(survey[::-7])).to_frame(), whole[::-7])
    assert_frame_equal(wifix.read(whole).to_frame(), whole)


@pytest.mark.parametrize(
    ("scans", "options", "error", "cause"),
    [
        ("nowhere.csv", {}, FileNotFoundError, "nowhere.csv"),
        (WIDE.assign(**{B: [-71, 58]}), {}, wifix.Error, "row 2, column 4.*58 is not a strength"),
        (WIDE, {"unherd": 100}, wifix.Error, "unknown field `unherd`"),
        (WIDE, {"columns": {"x": "East"}}, wifix.Error, "(?s)`East`.*columns="),
        (np.zeros(3), {}, wifix.Error, r"shape \(3,\)"),
        (7, {}, TypeError, "not <class 'int'>"),
    ],
)
def test_faults_are_named(scans, options, error, cause):
    with pytest.raises(error, match=cause):
        wifix.read(scans, **options)
