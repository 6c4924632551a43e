"""The benchmark is recorded in parts. No test here looks at a time."""

import json

import pytest

from benchmarks import __main__ as command
from benchmarks import measure, parts, peers, targets


@pytest.fixture
def part(monkeypatch, tmp_path):
    """Runs a tiny part, and gives its file."""
    monkeypatch.setitem(peers.PEERS, "cpu", peers.PEERS["cpu"][:3])
    monkeypatch.setattr(measure, "_first_calls", dict)
    monkeypatch.setitem(command.FULL_SCALE, "cpu", 0.00001)
    monkeypatch.setitem(measure.ROUNDS, "cpu", 1)
    monkeypatch.setattr(targets, "RECORDS", tmp_path / "results")

    def run(words, *more):
        path = str(tmp_path / f"{words}.json")
        assert command.main(["--only", *words.split(), "--out", path, *more]) == 0
        return path

    return run


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit):
        command.main(arguments)
    assert targets.recorded("cpu") is None
    return capsys.readouterr().err


def test_parts_merge_into_one_record_once_they_cover_every_row(part, capsys):
    files = [part("zipf add max"), part("uniform")]
    assert "no part has elements zipf assign, rows zipf" in refusal(capsys, "--record", "--merge", *files)
    assert command.main(["--record", "--merge", *files, part("assign zipf")]) == 0
    rows = targets.recorded("cpu")["rows"]
    assert [(row["shape"], row["spread"], row["reduction"]) for row in rows] == parts.CASES


def test_parts_that_do_not_belong_together_are_refused(part, capsys, tmp_path):
    one, small = part("elements zipf add"), part("elements zipf max", "--scale", "0.5")
    assert "made with --device cpu --scale 0.5" in refusal(capsys, "--record", "--merge", one, small)
    assert "made with --device cpu --scale 1" in refusal(capsys, "--device", "gpu", "--merge", one)
    other = tmp_path / "other.json"
    assert "No such file" in refusal(capsys, "--merge", str(other))
    other.write_text("[")
    assert "other.json is not a part" in refusal(capsys, "--merge", str(other))
    elsewhere = json.loads((tmp_path / one).read_text())
    elsewhere["results"]["hardware"] = "another machine"
    other.write_text(json.dumps(elsewhere))
    assert "differ in their hardware" in refusal(capsys, "--record", "--merge", one, str(other))
