"""A directory of cases holds one whole set, whatever befalls the command that writes it."""

import itertools
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from scatter_ref import testing
from scatter_ref.calltext import parse
from scatter_ref.catalog.call import format_calls
from scatter_ref.cli import main
from scatter_ref.testing import selection
from scatter_ref.testing.files import manifest, onnx_layout

THEIRS = {
    "notes.txt": b"mine",
    "onnx_Gather_77.npz": b"named like a case",
    "onnx/test_mine/model.onnx": b"scatter-ref",
    "onnx/test_onnx_Gather_02/log.txt": b"inside a stale test",
}


def gathers(count, first):
    calls = parse("\n".join(f"onnx.Gather(array([{first + n}., 5]), array([0]))" for n in range(count)))
    return [testing.Case(f"onnx_Gather_{n:02}", (), call) for n, call in enumerate(calls)]


OLD, NEW = gathers(3, 10), gathers(2, 20)


def write(cases, folder):
    manifest.write(cases, folder, 0, False, onnx_layout.layout(cases).files)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def text(cases):
    return format_calls(case.call for case in cases)


def filled(folder, cases):
    write(cases, folder)
    for name, content in THEIRS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def before_each_change(patch, act):
    def preceded(real):
        def call(*args, **kwargs):
            act()
            return real(*args, **kwargs)

        return call

    for name in ("write_bytes", "rename", "replace", "unlink", "rmdir"):
        patch.setattr(Path, name, preceded(getattr(Path, name)))


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_run_that_stops_at_any_step_leaves_the_old_set_or_the_new(error, tmp_path):
    whole = [contents(filled(tmp_path / name, cases)) for name, cases in (("old", OLD), ("new", NEW))]
    outcomes = set()
    for stop in itertools.count():
        folder, steps = shutil.copytree(tmp_path / "old", tmp_path / str(stop)), itertools.count()

        def act(steps=steps, stop=stop):
            if next(steps) == stop:
                raise error

        with pytest.MonkeyPatch.context() as patch:
            before_each_change(patch, act)
            try:
                write(NEW, folder)
            except error:
                outcomes.add(whole.index(contents(folder)))
        assert contents(folder) in whole
        if next(steps) <= stop:
            break
    assert outcomes == {0, 1}


def test_a_run_that_is_killed_at_any_step_still_loads_and_the_next_run_tidies(tmp_path):
    folder, remains = filled(tmp_path / "old", OLD), []
    whole = [contents(folder), contents(filled(tmp_path / "new", NEW))]
    with pytest.MonkeyPatch.context() as patch:
        before_each_change(
            patch, lambda: remains.append(shutil.copytree(folder, tmp_path / str(len(remains))))
        )
        write(NEW, folder)
    assert {text(testing.load(left)) for left in remains} == {text(OLD), text(NEW)}
    for left in remains:
        if (left / "manifest.json").exists():
            assert {name: data for name, data in contents(left).items() if name[0] != "."} in whole
        write(NEW, left)
        assert contents(left) == whole[1]


def test_a_released_folder_is_replaced(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("version1"), tmp_path / "kit")
    (case,) = testing.load(folder)
    manifest.write([testing.Case("jax_at_add_01", (), case.call)], folder, 0, False)
    assert sorted(os.listdir(folder)) == ["jax_at_add_01.npz", "manifest.json"]


@pytest.mark.parametrize("name", ["onnx_Gather_01.npz", "onnx"])
def test_a_file_that_is_not_ours_is_never_overwritten(name, tmp_path):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ValueError, match=f"{name} is in the way"):
        write(NEW, tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_mixed_or_damaged_set_is_refused_and_can_be_written_again(tmp_path):
    folder, other = filled(tmp_path / "old", OLD), filled(tmp_path / "new", NEW)
    file = folder / "onnx_Gather_01.npz"
    np.save(tmp_path / "one.npy", [1])
    for source in (b"", file.read_bytes()[:300], other / file.name, tmp_path / "one.npy"):
        file.write_bytes(source if isinstance(source, bytes) else source.read_bytes())
        with pytest.raises(ValueError, match=file.name):
            testing.load(folder)
    write(NEW, folder)
    assert contents(folder) == contents(other)


def test_an_old_or_missing_onnx_writes_what_it_can_and_says_so(tmp_path, monkeypatch, capsys):
    calls = parse(
        "onnx.ScatterND(array([1.]), array([[0]]), array([2.]))", compare="opset=29 | reduction='mean'"
    )
    cases = [testing.Case(f"onnx_ScatterND_{n}", (), call) for n, call in enumerate(calls)]
    monkeypatch.setattr(selection, "cases", lambda *args, **kwargs: cases)

    def run():
        assert main(["cases", "onnx.ScatterND", "--out", str(tmp_path)]) == 0
        assert len(testing.load(tmp_path)) == 2
        return len(list(tmp_path.glob("onnx/test_*"))), capsys.readouterr().err

    assert run() == (2, "")
    monkeypatch.setattr(onnx.defs, "onnx_opset_version", lambda: 28)
    tests, note = run()
    assert tests == 1 and "1 more for ONNX's test layout need a later opset" in note
    monkeypatch.setitem(sys.modules, "onnx", None)
    tests, note = run()
    assert tests == 0 and "needs the onnx package" in note
