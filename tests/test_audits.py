"""The recorded audits, their labels and their page agree. None of the audited software is needed."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from audits.findings import SOFTWARE
from audits.record import load
from docs._generators import audits as page

FOLDER = Path(__file__).parents[1] / "audits"
FAULTS = [fault for software in SOFTWARE.values() for fault in software.faults]


@pytest.mark.parametrize("name", SOFTWARE)
def test_each_failure_has_one_label_and_each_fault_is_confirmed(name):
    assert SOFTWARE[name].surprises(load(name)) == []


def test_a_run_that_differs_from_the_labels_is_a_surprise():
    software, record = SOFTWARE["mlx"], load("mlx")
    agreeing = {name: {"expected": "1", "got": "1"} for name in record.confirmations}
    assert "not seen" in software.surprises(replace(record, failures=[]))[0]
    assert "not confirmed" in software.surprises(replace(record, confirmations=agreeing))[0]
    assert "0 findings match" in replace(software, faults=()).surprises(record)[0]


@pytest.mark.parametrize("name", SOFTWARE)
def test_the_record_is_of_the_pinned_releases(name):
    pins = dict(re.findall(r"^(\w+)\S*==(.+)", (FOLDER / "requirements.txt").read_text(), re.MULTILINE))
    assert load(name).versions == {package: pins[package] for package in SOFTWARE[name].packages}


def test_the_recorded_wrong_results_are_still_wrong():
    wrong = [seen for name in SOFTWARE for seen in load(name).failures if seen.end == "wrong" and seen.call]
    assert wrong
    assert [seen.excerpt for seen in wrong if seen.verdict] == []


def test_each_file_has_a_label_and_no_script_uses_the_reference():
    assert {path.stem for path in FOLDER.glob("audit_*.py")} == {f"audit_{name}" for name in SOFTWARE}
    assert {path.stem for path in FOLDER.glob("recorded/*")} == set(SOFTWARE)
    assert set(FOLDER.glob("confirm/*.py")) == {fault.script for fault in FAULTS}
    assert [fault.name for fault in FAULTS if "scatter_ref" in fault.script.read_text()] == []


def test_the_summary_leads_to_every_fault():
    text = page.faults()
    assert re.findall(r"^### (.+)", text, re.MULTILINE) == [fault.title for fault in FAULTS]
    assert re.findall(r"\]\(#(.+?)\)", page.summary()) == re.findall(r"^\((.+)\)=$", text, re.MULTILINE)
    assert set(re.findall(r"generated-scene} audits\.(\w+)", text)) == page.DRAWN
    assert "# expected: [3.]\n# got: [4.]" in text
