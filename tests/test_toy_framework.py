"""A framework that is declared in this file alone, and that every tool then serves."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref import testing
from scatter_ref.calltext import parse
from scatter_ref.catalog import FRAMEWORKS, OPS, Entry, Fit, Names, op
from scatter_ref.cli import main
from scatter_ref.core.addressing import aligned, by_slice
from scatter_ref.core.arrays import read_index
from scatter_ref.core.bounds import STRICT
from scatter_ref.core.framework import Framework, Method
from scatter_ref.core.indexing import updates_broadcast
from scatter_ref.core.plan import Plan
from scatter_ref.core.reductions import ADD
from scatter_ref.illustrating.legends import legend_of

TOY = Framework(
    "toy",
    "Toy",
    checked="Toy 1.0",
    order=99,
    integer="int16",
    imports={"ty": "toybox"},
    aliases={r"^toybox\b": "toy"},
    in_place_suffix="_here",
    methods=(Method("pour", "toy.pour"),),
    namespaces=("toybox",),
)


def loop(jars, labels, water):
    out, water = jars.copy(), np.broadcast_to(water, labels.shape + jars.shape[1:])
    for i, label in enumerate(labels):
        out[label] += water[i]
    return out


def sample(rng, edges):
    rows, columns, count = rng.integers(2, 5, 3)
    jars, water = rng.integers(1, 10, (rows, columns)), rng.integers(1, 10, (count, columns))
    return (jars, rng.integers(rows, size=count), water), {}


def pour(jars, labels, water):
    """Add each row of `water` to the jar with its label."""
    target = TOY.read("jars", jars)
    updates = TOY.read_updates("water", water, target.dtype)
    address = by_slice(target.shape, 0, read_index("labels", labels), STRICT)
    updates_broadcast(updates, address.shape, False)
    return Plan(target, address, aligned(updates, address.shape), ADD)


POUR = Entry(
    framework=TOY,
    names=Names("jars", "labels", "water"),
    loop=loop,
    sample=sample,
    probe=None,
    fit=Fit("broadcast"),
    rules={STRICT.rule: "OP([10, 20], [2], [1])", updates_broadcast: "OP([10, 20], [0], [1, 2])"},
    legend="OP([10, 20, 30], [2, 0, 2], [1, 2, 3])",
)
ARGS = [10, 20, 30], [2, 0, 2], [1, 2, 3]


@pytest.fixture(autouse=True)
def toy():
    known = set(OPS)
    op("toy.pour", POUR)(pour)
    yield
    for name in OPS.keys() - known:
        del OPS[name]
    del FRAMEWORKS["toy"]


def ported(name, *args):
    names = {}
    exec(sr.translate(name, *args, to="numpy").code, names)
    return names["ported"]


@pytest.mark.parametrize("line", ["y = ty.pour(x, i, v)", "y = x.pour(i, v)", "toybox.pour_here(y, i, v)"])
def test_it_parses_by_alias_by_method_and_in_place(line):
    setup = "x = ty.array([10, 20, 30])\ny = x.copy()\ni, v = [2, 0, 2], [1, 2, 3]"
    first, second = parse(f"{setup}\n{line}\ntoy.pour(y, i, v)")
    assert first.op == "toy.pour"
    assert (second.args[0].tolist(), second.args[0].dtype) == ([12, 20, 34], np.int16)


def test_it_draws():
    svg = legend_of(OPS["toy.pour"]).to_bytes("svg").decode()
    assert "toy.pour" in svg and "water" in svg


def test_it_lists(capsys):
    assert main(["list", "toy"]) == 0
    assert capsys.readouterr().out == "toy.pour  Add each row of water to the jar with its label.\n"


def test_it_checks():
    assert sr.check("toy.pour", *ARGS, actual=[12, 20, 34])
    assert not sr.check("toy.pour", *ARGS, actual=[12, 20, 33])


def test_it_yields_cases():
    cases = testing.cases("toy.pour")
    assert any(case.catches for case in cases)
    for case in cases:
        case.verify(loop(*case.args))


def test_it_ports_as_far_as_its_fit_says():
    jars, labels, water = np.array([[1, 2], [3, 4]]), np.array([1, 1, 0]), np.array([[5], [6], [7]])
    port = ported("toy.pour", jars, labels, water.repeat(2, 1))
    assert port(jars, labels, water).tolist() == loop(jars, labels, water).tolist()


def test_its_own_function_is_found_once_it_is_loaded(monkeypatch):
    with pytest.raises(sr.ScatterError, match="no such op"):
        sr.check(loop, *ARGS, actual=0)
    monkeypatch.setitem(sys.modules, "toybox", SimpleNamespace(pour=loop))
    assert sr.explain(loop, *ARGS).result.tolist() == [12, 20, 34]


def test_an_op_with_no_fit_refuses_to_port():
    op("toy.spill", POUR.but(fit=None))(pour)
    with pytest.raises(sr.ScatterError, match="Rule portable"):
        sr.translate("toy.spill", *ARGS, to="numpy")


def test_a_port_does_not_depend_on_the_ops_name():
    real = OPS["numpy.put_along_axis"]
    op("toy.place", real.entry.but(framework=TOY))(real.lowering)
    arr, indices, values = np.zeros((2, 3), int), np.array([[2]]), np.array([[7]])
    assert ported("toy.place", arr, indices, values, 1)(arr, indices, values).tolist() == [[0, 0, 7]] * 2


@pytest.mark.parametrize(
    ("name", "framework", "message"),
    [
        ("toy.pour", TOY, "op toy.pour is declared twice"),
        ("toy.spill", replace(TOY), "framework toy is declared twice"),
        ("torch.pour", TOY, "does not start with"),
    ],
)
def test_a_clash_of_names_is_an_error_and_changes_nothing(name, framework, message):
    before = dict(OPS)
    with pytest.raises(ValueError, match=message):
        op(name, POUR.but(framework=framework))(pour)
    assert before == OPS
