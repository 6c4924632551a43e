import zlib

import ml_dtypes
import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.catalog import OPS
from scatter_ref.catalog.samples import sample
from scatter_ref.core.rows import Rows
from scatter_ref.explanation import Explanation


def only(op, *args, **kwargs):
    (finding,) = sr.explain(op, *args, **kwargs).findings
    return finding


def total(values, dtype):
    return sr.explain("numpy.add.at", np.zeros(1, dtype), [0] * len(values), np.array(values, dtype))


@pytest.mark.parametrize("op", OPS)
def test_writes_and_findings_agree_with_the_trace_of_each_element(op):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    for n in range(12):
        explanation = Explanation(sample(op, rng, edges=n % 2))
        trace, counts = explanation.trace, {f.kind: f.count for f in explanation.findings_and_notes}
        plan, rows = trace.plan, Rows.of(trace.plan)
        cells = np.add.outer(rows.heads[rows.heads >= 0], rows.offsets)
        assert sorted(cells.flat) == sorted(trace.destinations[trace.destinations >= 0])
        fates = {lookup.fate for n in trace.detours for lookup in trace.write(n).lookups}
        assert ("dropped" in counts) == bool(plan.address.size and fates & {"dropped", "clipped"})
        if plan.is_gather:
            continue
        if plan.reduction.kind == "assign":
            assert ("order-dependent" in counts) == trace.unpromised.any()
        if plan.address.size:
            assert (
                counts.get("unused", 0)
                == plan.updates.array.size - np.unique(trace.source_of(np.arange(plan.address.size))).size
            )
        assert all(kind in str(explanation) for kind in (f.kind for f in explanation.findings))


def test_a_position_written_twice_is_one_finding_however_wide_it_is():
    cache, new = np.zeros((2, 4, 8, 128)), np.random.default_rng(0).random((2, 4, 3, 128))
    index = np.array([5, 6, 6])
    expanded = np.broadcast_to(index[:, None], new.shape).copy()
    for finding in (
        only("torch.index_copy", cache, 2, index, new),
        only("torch.scatter", cache, 2, expanded, new),
    ):
        assert (finding.kind, finding.count) == ("order-dependent", 1)
        assert finding.sentence.startswith("Position (:, :, 6, :) is written twice")


def test_equal_values_are_no_finding():
    explanation = sr.explain("torch.scatter", [0.0, 0.0], 0, [1, 1, 0, 0], [5, 5, np.nan, np.nan])
    assert explanation.findings == []
    assert str(explanation).endswith("No findings.")


def test_lost_updates_name_the_mend():
    finding = only("numpy.setitem_iadd", [0, 0, 0], [2, 0, 2, 2], 1)
    assert finding.kind == "lost-updates"
    assert finding.sentence.startswith("Position 2 is indexed 3 times")
    assert finding.mend.endswith("np.add.at(a, index, values)")
    finding = only("torch.setitem_iadd", [0, 0, 0], [2, 0, 2, 2], 1)
    assert finding.mend.endswith("a.index_put_((index,), values, accumulate=True)")


def test_dropped_and_clipped_indices_count_but_wrapped_ones_do_not():
    finding = only("jax.at.add", np.zeros((3, 50)), [-1, 7, 3], 1.0)
    assert (finding.kind, finding.count) == ("dropped", 2)
    assert finding.sentence.startswith("index[1] = 7 is out of range for an axis of size 3, and is dropped")
    assert "is clipped to 2" in only("numpy.put", [0, 0, 0], [7], [1], mode="clip").sentence
    assert sr.explain("numpy.put", [0, 0, 0], [7], [1], mode="wrap").findings == []


def test_unused_updates():
    finding = only("torch.scatter", np.zeros((3, 4)), 0, [[0], [2]], np.ones((2, 4)))
    assert (finding.kind, finding.count) == ("unused", 6)
    assert "src[:, :1]" in finding.sentence
    assert sr.explain("numpy.setitem", np.zeros((2, 3)), [False, False], [1, 2, 3]).findings == []


@pytest.mark.parametrize(
    ("values", "dtype", "got", "exact"),
    [
        ([1] * 512, ml_dtypes.bfloat16, "256", "512"),
        ([2**-20] * 512, ml_dtypes.bfloat16, "0.000244", "0.00048828125"),
        ([1e8, 1, -1e8], np.float32, "0", "1"),
        ([1e30, 1, -1e30], np.float64, "0", "1"),
        ([60000, 60000, -60000], np.float16, "inf", "60000"),
    ],
)
def test_a_sum_far_from_exact_says_the_exact_sum(values, dtype, got, exact):
    (finding,) = total(values, dtype).findings
    assert finding.kind == "rounding"
    assert finding.sentence.startswith(f"out[0] is {got} after")
    assert finding.sentence.endswith(f"the exact sum is {exact}.")


@pytest.mark.parametrize("values", [[0.1, 0.2, -0.3], [1, np.inf, 1], [1, np.nan], [1e8, 1, 1]])
def test_ordinary_rounding_is_no_finding(values):
    assert total(values, np.float32).findings == []


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("scale", [1e-3, 1, 100])
def test_message_passing_is_clean_and_told_in_rows(dtype, scale):
    rng = np.random.default_rng(0)
    messages, edges = (scale * rng.normal(size=(8000, 32))).astype(dtype), rng.integers(500, size=8000)
    explanation = sr.explain(
        "torch.scatter_add", np.zeros((500, 32), dtype), 0, np.tile(edges, (32, 1)).T, messages
    )
    assert explanation.findings == []
    assert "8,000 index entries point to 500 positions" in str(explanation)
    assert f"out[{np.bincount(edges).argmax()}, :] receives src[" in str(explanation)


def test_a_refusal_is_a_finding():
    finding = only("torch.scatter", [1, 2], 0, [2], [5])
    assert (finding.kind, finding.sentence) == (
        "refused",
        "index[0] is 2, but axis 0 of input takes indices from 0 to 1.",
    )
