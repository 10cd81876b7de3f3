"""Threads, signals and other processes."""

import multiprocessing
import os
import pty
import select
import signal
import subprocess
import sys
import termios
import threading

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import wifix

ENDLESS = """
import sys, time, wifix
class Own:
    def fit(self, X, y):
        while True:
            time.sleep(0.01)
    def predict(self, X): ...
network = wifix.stages.DnnClassifier(epochs=100_000)
survey = wifix.read(sys.argv[1])
try:
    {call}
except KeyboardInterrupt:
    print(wifix.Locator("knn").fit(survey).locate(survey).status[0])
"""
CALLS = [
    "wifix.Locator(network).fit(survey)",
    "wifix.compare(survey, [network, network])",
    "network.fit(survey.readings, survey.labels.x.astype(int))",
    "wifix.Locator(Own()).fit(survey)",
]


@pytest.mark.parametrize("call", CALLS)
def test_a_long_call_shows_progress_and_stops_on_ctrl_c(demo, call):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = [sys.executable, "-c", ENDLESS.format(call=call), demo / "survey.csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, text=True) as child:
        try:
            shown = b""
            while b"dnn" not in shown and b"Own" not in shown:
                assert select.select([screen], [], [], 60)[0], shown
                shown += os.read(screen, 1000)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "located\n" and child.returncode == 0
        finally:
            child.kill()


def test_other_threads_run_during_a_call(demo, tmp_path):
    # The reader cannot end until this process's other thread has written.
    os.mkfifo(pipe := tmp_path / "pipe")
    text = (demo / "scans.csv").read_text()
    threading.Timer(0.2, pipe.write_text, [text]).start()
    assert len(wifix.read(pipe)) == text.count("\n") - 1


def train_and_score(scans):
    model = wifix.Locator("knn").fit(scans)
    model.locate_one({})
    return model.score(scans)


def test_a_forked_process_works_or_says_why_not(demo, survey):
    expected = train_and_score(demo / "survey.csv")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for scans in (survey, survey.astype({"floor": "category"}), wifix.read(survey)):
            assert pool.apply_async(train_and_score, [scans]).get(60) == expected
        with pytest.raises(wifix.Error, match="forked process cannot read files"):
            pool.apply_async(train_and_score, [demo / "survey.csv"]).get(60)


def test_dask_locates_an_archive_in_two_processes(locator, scans, tmp_path):
    dd.from_pandas(scans, npartitions=4).to_parquet(tmp_path / "archive")
    local = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **local) as cluster, Client(cluster):
        archive = dd.read_parquet(tmp_path / "archive")
        fixes = archive.map_partitions(locator.locate, meta=locator.locate([]))
        fixes.to_parquet(tmp_path / "fixes")
    fixes = pd.read_parquet(tmp_path / "fixes").rename_axis(None).drop(columns="scan")
    assert_frame_equal(fixes, locator.locate(scans).drop(columns="scan"), check_dtype=False)
