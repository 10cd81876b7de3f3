"""The stubs, the public surveys, and the code in the docs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import wifix

ROOT = Path(__file__).parents[3]
needs_surveys = pytest.mark.skipif("WIFIX_DATA" not in os.environ, reason="needs WIFIX_DATA")


def run_code_of(page, folder):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    command = Path(sys.executable).with_name("wifix")
    subprocess.run([command, "demo"], cwd=folder, check=True)
    environment = os.environ | {"XDG_CACHE_HOME": str(folder)}
    arguments = [sys.executable, "-c", "\n".join(blocks)]
    return subprocess.check_output(arguments, cwd=folder, env=environment, text=True)


def test_the_stubs_match_the_code():
    arguments = ["--mypy-config-file", ROOT / "pyproject.toml", "wifix._native", "wifix.stages"]
    subprocess.run([sys.executable, "-m", "mypy.stubtest", *arguments], check=True)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_code_of_a_page_runs(page, tmp_path):
    assert "located" in run_code_of(page, tmp_path)


@needs_surveys
def test_the_notebook_ends_in_a_verdict(tmp_path):
    assert re.search(
        "fusion \\+ trees.*(better|worse|too close)", run_code_of("docs/notebook.md", tmp_path)
    )


@needs_surveys
def test_a_public_survey_is_kept_and_mended(tmp_path):
    survey, test = wifix.datasets.load("rooms", tmp_path)
    assert (survey.shape, test.shape) == ((1600, 7), (400, 7))
    [file] = (tmp_path / "rooms").iterdir()
    file.write_text("altered")
    assert len(wifix.datasets.load("rooms", tmp_path).survey) == 1600


def test_a_copy_that_fails_its_checksum_is_refused(tmp_path, monkeypatch):
    (tmp_path / "rooms").mkdir()
    (tmp_path / "rooms/wifi_localization.txt").write_text("-50\t-60\t1\n")
    monkeypatch.setenv("WIFIX_DATA", str(tmp_path))
    with pytest.raises(OSError, match="checksum"):
        wifix.datasets.load("rooms", tmp_path / "kept")
    with pytest.raises(wifix.Error, match="try uji"):
        wifix.datasets.load("nowhere", tmp_path / "kept")
