import numpy as np

from .model import Case, Departure


def _is_a_large_integer_mean(case: Case) -> bool:
    src = case["src"]
    is_large = src.dtype.kind == "i" and np.abs(src.astype(float)).sum() > 2**24
    return case["reduce"] == "mean" and is_large and case.differs_in_rounding


DEPARTURES = [
    Departure(
        id="pyg-one-index-for-all",
        ops=("torch_geometric.*",),
        reason="PyTorch Geometric lets an index of one entry stand for every slice, but counts it once, so "
        "that a mean is the sum. The reference asks for one entry for each slice.",
        example='torch_geometric.utils.scatter([2.0, 4.0], [0], reduce="mean")',
        applies=lambda case: (
            case.breaks("index-shape") and case["index"].shape == (1,) and case.framework_accepts
        ),
    ),
    Departure(
        id="pyg-integer-sum-wraps",
        ops=("torch_geometric.*",),
        reason="For a mean of integers, PyTorch Geometric sums and counts in their dtype, which wraps "
        "around. The reference refuses a mean whose sum or count does not fit.",
        example='torch_geometric.utils.scatter(array([100, 100], dtype="int8"), [0, 0], reduce="mean")',
        applies=lambda case: case.breaks("integer-sums-fit") and case.framework_accepts,
    ),
    Departure(
        id="pyg-integer-mean-rounding",
        ops=("torch_geometric.*",),
        reason="PyTorch Geometric rounds a sum of integers to float32 before it divides, which shows above "
        "2**24. The reference rounds only the quotient.",
        example='torch_geometric.utils.scatter([16777217, 0, 0, 0, 0], [0] * 5, reduce="mean")',
        applies=_is_a_large_integer_mean,
    ),
    Departure(
        id="pyg-mean-of-booleans",
        ops=("torch_geometric.*",),
        reason="PyTorch Geometric sums and counts booleans as booleans, so their mean is 1.0 if any is true. "
        "The reference refuses it.",
        example='torch_geometric.utils.scatter([True, False], [0, 0], reduce="mean")',
        applies=lambda case: (
            case.breaks("src-dtype") and case["src"].dtype == bool and case.framework_accepts
        ),
    ),
    Departure(
        id="pyg-int32-index-of-wide-rows",
        ops=("torch_geometric.*",),
        reason="On dim 0, for floats in rows of 16 or more, PyTorch takes a short cut that fails on an int32 "
        "index. The reference takes int32 at any width.",
        example='torch_geometric.utils.scatter(ones((1, 16)), array([0], dtype="int32"))',
        applies=lambda case: (
            case.accepted
            and case["index"].dtype == "int32"
            and case["dim"] % case["src"].ndim == 0
            and np.prod(case["src"].shape[1:]) >= 16
            and case.raises("RuntimeError")
        ),
        twin=lambda case: case.but(index=case["index"].astype("int64")),
    ),
    Departure(
        id="pyg-unchecked-when-empty",
        ops=("torch_geometric.*",),
        reason="For an empty `src`, PyTorch Geometric lets some wrong dtypes through. The reference "
        "checks them.",
        example="torch_geometric.utils.scatter(zeros((2, 0)), [0.0, 1.0])",
        applies=lambda case: (
            case.breaks("index-dtype", "src-dtype") and not case["src"].size and case.framework_accepts
        ),
    ),
]
