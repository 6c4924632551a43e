"""What each opset takes, against the schemas of the onnx package."""

import inspect

import numpy as np
import onnx
import pytest

import scatter_ref as sr

DTYPES = "bool uint8 int8 int16 int32 int64 uint64 float16 bfloat16 float32 float64 complex64".split()  # noqa: SIM905
INPUTS = {
    "Scatter": [(2, 2), (1, 1), (1, 1)],
    "ScatterElements": [(2, 2), (1, 1), (1, 1)],
    "ScatterND": [(2, 2), (1, 2), (1,)],
    "TensorScatter": [(2, 2, 2), (2, 1, 2), (2,)],
    "Gather": [(2, 2), (1,)],
    "GatherElements": [(2, 2), (1, 1)],
    "GatherND": [(2, 2), (2, 1)],
}
OPSETS = range(1, 30)
each_op = pytest.mark.parametrize("name", INPUTS)


def schema(name, opset):
    if not onnx.defs.has(name, opset):
        return None
    found = onnx.defs.get_schema(name, opset)
    return None if found.deprecated else found


def accepts(name, opset, dtype="float32", index_dtype="int64", **attributes):
    index_at = 2 if name == "TensorScatter" else 1
    inputs = [
        np.zeros(shape, index_dtype if i == index_at else dtype) for i, shape in enumerate(INPUTS[name])
    ]
    return sr.explain(f"onnx.{name}", *inputs, opset=opset, **attributes).error is None


def allows(parameter, dtype):
    spelt = {"float32": "float", "float64": "double"}.get(dtype, dtype)
    return f"tensor({spelt})" in parameter.types


@each_op
def test_an_op_is_in_the_opsets_that_have_it(name):
    assert [n for n in range(-1, 32) if accepts(name, n)] == [n for n in OPSETS if schema(name, n)]


@each_op
def test_dtypes_follow_the_schema(name):
    for opset in OPSETS:
        if found := schema(name, opset):
            index = next(parameter for parameter in found.inputs if "indices" in parameter.name)
            for dtype in DTYPES:
                assert accepts(name, opset, dtype) == allows(found.inputs[0], dtype), (opset, dtype)
                assert accepts(name, opset, index_dtype=dtype) == allows(index, dtype), (opset, dtype)


@each_op
def test_names_and_defaults_follow_the_schema(name):
    parameters = dict(inspect.signature(getattr(sr.onnx, name)).parameters)
    found = schema(name, parameters.pop("opset").default)
    inputs = [parameter.name for parameter in found.inputs]
    assert list(parameters)[: len(inputs)] == inputs
    defaults = {key: onnx.helper.get_attribute_value(a.default_value) for key, a in found.attributes.items()}
    defaults = {key: value.decode() if isinstance(value, bytes) else value for key, value in defaults.items()}
    assert {key: p.default for key, p in parameters.items() if key not in inputs} == defaults


@pytest.mark.parametrize("name", ["ScatterElements", "ScatterND"])
@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min", "mean", "sum"])
def test_reductions_follow_the_schema(name, reduction):
    for opset in range(11, 30):
        attribute = schema(name, opset).attributes.get("reduction")
        listed = attribute is not None and f"'{reduction}'" in attribute.description
        assert accepts(name, opset, reduction=reduction) == listed, opset


def test_batch_dims_follows_the_schema():
    for opset in range(11, 30):
        assert accepts("GatherND", opset, batch_dims=1) == (
            "batch_dims" in schema("GatherND", opset).attributes
        )


def test_a_refusal_names_the_opset_that_is_needed():
    with pytest.raises(sr.ScatterError, match="'mean', which needs opset 29, but opset is 18"):
        sr.onnx.ScatterND([1, 2], [[0]], [3], reduction="mean", opset=18)
    with pytest.raises(sr.ScatterError, match=r"Use onnx\.ScatterElements"):
        sr.onnx.Scatter([1, 2], [0], [3], opset=13)
