import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

from scatter_ref import testing
from scatter_ref.catalog import OPS
from scatter_ref.catalog.call import format_calls
from scatter_ref.catalog.samples import sample
from scatter_ref.testing.files import manifest

VERSION_1 = Path(__file__).with_name("version1")


def test_version_1_opens():
    (case,) = testing.load(VERSION_1)
    assert (case.op, case.name, case.catches) == ("jax.at.add", "jax_at_add_00", ("overwrote",))
    assert case.arguments["index"][1] == slice(1, None) and case.kwargs == {"mode": "drop"}
    assert case.expected.tolist() == [[10, 23], [30, 40]]
    assert case.check(np.load(VERSION_1 / "jax_at_add_00.npz")["expected"])


def test_the_writer_still_writes_version_1(tmp_path):
    manifest.write(testing.load(VERSION_1), tmp_path, seed=0, edges=False)
    written, kept = (json.loads((folder / "manifest.json").read_text()) for folder in (tmp_path, VERSION_1))
    del written["cases"][0]["sha256"]
    assert written | {"written_by": None} == kept | {"written_by": None}


@pytest.mark.parametrize("op", OPS)
def test_every_ops_calls_come_back(op, tmp_path):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    calls = [call for _ in range(6) if "bfloat16" not in repr(call := sample(op, rng, edges=True))]
    manifest.write([testing.Case(f"c{n}", (), call) for n, call in enumerate(calls)], tmp_path, 0, True)
    assert format_calls(case.call for case in testing.load(tmp_path)) == format_calls(calls)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ("scatter-ref-cases", "other", "not a manifest"),
        ('"call"', '"cal"', "missing or malformed"),
        ('"catches": [', '"catches": 3, "other": [', "missing or malformed"),
        ('"cases"', '"case"', "missing or malformed"),
        ("jax.at.add(", "jax.at.add((", "manifest.json has a call that cannot be read"),
        ("{", "", "not JSON"),
        pytest.param("{", "[" * 100_000, "not JSON", id="deep"),
    ],
)
def test_a_manifest_that_cannot_be_read_says_why(old, new, cause, tmp_path):
    path = shutil.copytree(VERSION_1, tmp_path / "copy") / "manifest.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        testing.load(path.parent)
