import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

import scatter_ref as sr
from scatter_ref.cli import main

MODEL = onnx.parser.parse_model("""
    <ir_version: 10, opset_import: ["" : 18]>
    two (float[3] x, int64[3] i, int64[3] j) => (float[3] z) {
        doubled = Add(x, x)
        [sum] y = ScatterElements <reduction = "add"> (x, i, doubled)
        [put] z = ScatterElements (y, j, x)
    }
""")
FEEDS = {"x": np.float32([1, 2, 3]), "i": np.array([2, 0, 2]), "j": np.array([1, 1, 0])}


def session(model):
    return onnxruntime.InferenceSession(model.SerializeToString())


@pytest.mark.parametrize("engine", [session, ReferenceEvaluator])
def test_each_node_is_a_site(engine):
    running = engine(MODEL)
    with sr.watch() as seen:
        for _ in range(2):
            (z,) = running.run(None, FEEDS)
    assert [(site.file, site.within, site.calls, list(site.calls_with)) for site in seen.sites] == [
        (__file__, "node sum", 2, []),
        (__file__, "node put", 2, ["order-dependent"]),
    ]
    assert z.tolist() == seen.sites[1].example.result.tolist() == [3, 2, 11]
    assert not seen.unseen


def test_the_node_that_fails_is_explained():
    with sr.watch() as seen, pytest.raises(Exception, match="out of data bounds"):
        session(MODEL).run(None, FEEDS | {"j": np.array([0, 9, 1])})
    assert [list(site.calls_with) for site in seen.sites] == [[], ["refused"]]
    assert "indices[1] is 9" in seen.findings[0].sentence


def test_a_scatter_in_a_subgraph_is_named():
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 18]>
        branch (float[3] x, int64[3] i, bool c) => (float[3] z) {
            z = If (c) <then_branch = a () => (float[3] p) { p = ScatterElements (x, i, x) },
                        else_branch = b () => (float[3] q) { q = Neg (x) }>
        }
    """)
    with sr.watch() as seen:
        session(model).run(None, {"x": FEEDS["x"], "i": FEEDS["i"], "c": np.array(True)})
    assert "inside a subgraph" in seen.unseen[0].what


def test_a_model_file_is_run_on_loaded_inputs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    onnx.save(MODEL, "model.onnx")
    np.savez("inputs.npz", **FEEDS)
    assert main(["run", "--strict", "--load", "inputs.npz", "model.onnx"]) == 1
    assert "model.onnx:3 (node put): onnx.ScatterElements" in capsys.readouterr().err
    assert main(["run", "model.onnx"]) == 2
    assert "needs i, j, x" in capsys.readouterr().err
    (tmp_path / "model.onnx").write_text("no model")
    assert main(["run", "model.onnx"]) == 2
    assert "cannot be read as an ONNX model" in capsys.readouterr().err
