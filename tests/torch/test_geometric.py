"""PyTorch Geometric's scatter, with the answers that it gives on a CPU."""

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse

scatter = sr.torch_geometric.utils.scatter


@pytest.mark.parametrize(
    ("reduce", "answer"),
    [
        ("sum", [-1, 0, -7, 0]),
        ("mean", [-1, 0, -3.5, 0]),
        ("mul", [-1, 1, 12, 1]),
        ("min", [-1, 0, -4, 0]),
        ("max", [-1, 0, -3, 0]),
        ("any", [-1, 0, -4, 0]),
    ],
)
def test_each_reduction_along_the_last_axis(reduce, answer):
    assert scatter([[-1, -3, -4]], [0, 2, 2], -1, 4, reduce).tolist() == [answer]


def test_call_text_follows_the_import():
    (call,) = parse("from torch_geometric.utils import scatter\nscatter(torch.ones(2), torch.tensor([1, 1]))")
    assert call.op == "torch_geometric.utils.scatter"


@pytest.mark.parametrize("options", [{"dim": 1, "dim_size": 2}, {"dim": 0}])
def test_a_result_that_a_port_cannot_size_is_refused(options):
    with pytest.raises(sr.ScatterError, match="Rule portable"):
        sr.translate(scatter, np.ones((2, 2)), [1, 0], to="numpy", **options)
