"""The generated code is what last passed on the real frameworks."""

import pytest

from conformance.ported import record
from conformance.ported.__main__ import main
from scatter_ref.catalog import OPS
from scatter_ref.porting.targets import WRITERS, jax, numpy, paddle, tf, torch

RECORDED = record.read()


@pytest.mark.parametrize("op", OPS)
def test_the_ports_are_those_that_last_passed(op):
    assert {to: record.digest(op, to) for to in WRITERS} == RECORDED.get(op), (
        f"Run `python -m conformance.ported --only {op} --record` where the frameworks are installed. "
        "With --changed in place of --only, it finds every such op."
    )


def swap_min_and_max(monkeypatch, names):
    low, high = names["min"], names["max"]
    monkeypatch.setitem(names, "min", high)
    monkeypatch.setitem(names, "max", low)


@pytest.mark.parametrize(
    ("to", "names"),
    [("torch", torch.REDUCE), ("paddle", paddle.REDUCE), ("jax", jax.METHODS), ("tf", tf.SEGMENT_OPS)],
)
def test_a_writer_that_swaps_min_and_max_leaves_the_record(to, names, monkeypatch):
    op = "tf.math.unsorted_segment_max"
    assert record.digest(op, to) == RECORDED[op][to]
    swap_min_and_max(monkeypatch, names)
    assert record.digest(op, to) != RECORDED[op][to]


def test_only_ports_that_pass_are_recorded(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(record, "PATH", tmp_path / "record.json")
    record.PATH.write_text('{"tf.scatter_max": {"numpy": "earlier"}}')
    swap_min_and_max(monkeypatch, numpy.UFUNCS)
    command = ["--to", "numpy", "--only", "tf.scatter_add", "--changed", "--record"]
    assert main([*command, "--only", "tf.scatter_max"]) == 1
    assert record.read() == {
        "tf.scatter_add": {"numpy": RECORDED["tf.scatter_add"]["numpy"]},
        "tf.scatter_max": {"numpy": "earlier"},
    }
    assert main(command) == 0
    assert capsys.readouterr().out.endswith("NumPy: no port has changed.\n")
