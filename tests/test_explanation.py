import pickle

import numpy as np
import pytest

import scatter_ref as sr


def test_print_gives_the_result_and_what_could_be_missed():
    explanation = sr.explain("paddle.scatter", [10, 20, 30], [2, 0, -1], [1, 2, 3, 4])
    assert str(explanation).splitlines() == [
        "paddle.scatter(x, index, updates)",
        "  out[index[i]] = updates[i]",
        "",
        "out: shape (3,), int64",
        "  [2, 20, 3]",
        "",
        "More than one update reaches 1 cell; one update replaces the old value:",
        "  out[2] = updates[2] = 3, which overwrites updates[0]",
        "",
        "index[2] = -1 wraps to 2.",
        "Order is not promised: out[2] may also be 1.",
        "",
        "order-dependent: Position 2 is written twice with different values (updates[0] and updates[2]), "
        "and any of them may be kept.",
        "  Remove the duplicate indices or, if the values should add up: "
        "paddle.index_add(x, index, 0, updates)",
        "wrapped: The index -1 looks like padding, but it counts from the end, "
        "so position 2 is written twice.",
        "  Drop the padding: keep = index >= 0; index = index[keep]; updates = updates[keep]",
        "unused: 1 of the 4 values in updates is never read: the call uses only updates[:3].",
        "  Give index an entry for every value in updates, which has shape (4,).",
    ]


def test_inputs_are_neither_changed_nor_followed():
    target, index = np.zeros(3), np.array([1, 1])
    explanation = sr.explain(sr.numpy.add.at, target, index, 2.0)
    assert not target.any()
    target[:], index[:] = 9, 0
    assert explanation.result.tolist() == [0, 4, 0]
    assert "out[1] = old + b + b = 0 + 2 + 2 = 4" in str(explanation)


def test_a_refused_call_is_explained_and_its_result_raises():
    explanation = sr.explain("torch.scatter", [1, 2], 0, [2], [5])
    error = explanation.error
    assert (error.op, error.rule, error.argument) == ("torch.scatter", "index-in-range", "index")
    assert "Refused: index[0] is 2" in str(explanation)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    with pytest.raises(sr.ScatterError, match="index-in-range"):
        _ = explanation.result


@pytest.mark.parametrize("args", [(), ([1],), (None, None, None, None), ([[1], [1, 2]], "a", {}, object())])
def test_nonsense_is_refused_and_still_drawn(args):
    explanation = sr.explain("torch.scatter", *args)
    assert f"rule {explanation.error.rule}" in explanation._repr_svg_()


def test_a_misspelt_op_gets_a_suggestion():
    with pytest.raises(sr.ScatterError, match=r"Did you mean torch\.scatter_add\?"):
        sr.explain("torch.scater_add")


def test_compare_takes_one_to_eight_explanations():
    one = sr.explain("torch.gather", [1], 0, [0])
    assert str(sr.compare(one, one)) == f"{one}\n\n{one}"
    with pytest.raises(ValueError, match="1 to 8"):
        sr.compare(*[one] * 9)
    with pytest.raises(TypeError, match="what explain returns"):
        sr.compare([one, one])


def test_a_scalar_is_not_said_to_overwrite_itself():
    text = str(sr.explain("torch.scatter", [0.0, 0.0], 0, [1, 1, 1], 1.5))
    assert "  out[1] = value = 1.5, the same for all 3 updates\n" in text
