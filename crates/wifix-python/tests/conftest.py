"""A simulated site, and the command that the package is held to."""

import io
import os
import subprocess
import sys

import pandas as pd
import pytest

import wifix


@pytest.fixture(scope="session")
def command():
    """Runs the binary in WIFIX_COMMAND, or else the wheel's own command, and gives its output."""
    program = os.environ.get("WIFIX_COMMAND")
    start = [program] if program else [sys.executable, "-m", "wifix"]

    def run(*arguments):
        words = [*start, *map(str, arguments)]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture(scope="session")
def demo(command, tmp_path_factory):
    """A folder with survey.csv, scans.csv and the command's site.model."""
    folder = tmp_path_factory.mktemp("site") / "demo"
    command("demo", "--dir", folder)
    return folder


@pytest.fixture
def survey(demo):
    return pd.read_csv(demo / "survey.csv")


@pytest.fixture
def scans(demo):
    return pd.read_csv(demo / "scans.csv")


@pytest.fixture
def signals(survey):
    return [name for name in survey.columns if ":" in name]


@pytest.fixture(scope="session")
def locator(demo):
    return wifix.Locator.load(demo / "site.model")


@pytest.fixture(scope="session")
def fixes_of(command, locator):
    """What `wifix locate` prints, with the types of the package's columns."""

    def run(*arguments):
        text = command("locate", *arguments)
        return pd.read_csv(io.StringIO(text), dtype=dict(locator.locate([]).dtypes))

    return run
