import numpy as np
import pytest

import scatter_ref as sr
from conformance import found as on_frameworks
from conformance.tasks import task
from scatter_ref.cli import main
from scatter_ref.recipes import RECIPES, TARGETS

X = [[10, 11, 12], [20, 21, 22]]


def solution(answer):
    names = {}
    exec(answer.code("numpy"), names)
    return names["solution"]


def test_an_example_gives_a_formula_code_and_a_figure(tmp_path):
    (answer,) = sr.find_call([[12], [20]], x=X, idx=[[2], [0]])
    assert answer.formula == "out[i, j] = x[i, idx[i, j]]"
    assert answer.code("torch") == "def solution(x, idx):\n    return x.gather(1, idx)\n"
    assert all("def solution(x, idx):" in answer.code(to) for to in TARGETS)
    with pytest.raises(ValueError, match="must be one of"):
        answer.code("onnx")
    answer.save(tmp_path / "answer.svg")
    assert "idx" in (tmp_path / "answer.svg").read_text("utf-8")
    assert answer.formula in answer._repr_html_()


@pytest.mark.parametrize("seed", range(24))
def test_a_random_formula_comes_back_as_an_equivalent_one(seed):
    own = task(np.random.default_rng(seed))
    inputs = own.inputs()

    def is_equivalent(answer):
        others = [own.inputs() for _ in range(4)]
        return all(np.allclose(solution(answer)(**other), own.loop(**other)) for other in others)

    assert is_equivalent(sr.find_call(own.loop, **inputs)[0]), own.formula
    assert any(map(is_equivalent, sr.find_call(own.loop(**inputs), **inputs))), own.formula


@pytest.mark.parametrize(
    "to", ["numpy", *(pytest.param(to, marks=pytest.mark.slow) for to in ("torch", "jax"))]
)
def test_the_code_of_random_formulas_runs_on_its_framework(to):
    for seed in range(24, 44):
        on_frameworks.check(seed, to)


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipes_example_is_answered(name):
    recipe = RECIPES[name]
    inputs = recipe.arrays(recipe.example)
    want = recipe.answer(inputs)
    found = sr.find_call(want, **inputs)
    assert found and np.allclose(solution(found[0])(**inputs), want, atol=1e-4)


def test_without_a_repeated_index_overwrite_and_accumulate_are_told_apart():
    found = sr.find_call([0, 7, 0, 5], v=[5, 7], idx=[3, 1])
    assert [answer.formula for answer in found[:2]] == ["out[idx[i]] = v[i]", "out[idx[i]] += v[i]"]
    for answer, difference in zip(found[1:], found.differences, strict=True):
        results = [solution(each)(**difference.inputs).tolist() for each in (found[0], answer)]
        assert results == [difference.first.tolist(), difference.other.tolist()] and results[0] != results[1]
    assert "different rules" in str(found) and "idx = [3, 3]" in str(found)


@pytest.mark.parametrize(("line", "formula"), [("out[k] += a", "+="), ("out[k] = a", "] =")])
def test_a_loop_is_asked_what_its_example_cannot_tell(line, formula):
    def loop(v, idx):
        out = np.zeros(idx.max() + 1, int)
        for k, a in zip(idx, v, strict=True):
            exec(line, {"out": out, "k": k, "a": a})
        v[:] = 0
        return out

    v = np.array([5, 7, 2])
    (answer,) = sr.find_call(loop, v=v, idx=np.array([3, 1, 0]))
    assert formula in answer.formula and v.tolist() == [5, 7, 2]
    assert len(solution(answer)(np.array([1]), np.array([8]))) == 9


def test_a_loop_that_only_resembles_a_rule_gets_no_answer():
    found = sr.find_call(lambda x, idx: np.abs(x[idx]), x=np.array([5, 7, 2]), idx=np.array([2, 0]))
    assert found == [] and "but not the function on others" in str(found) and "recipes/" in str(found)


def test_a_number_among_the_inputs_is_used_by_its_name():
    (answer, *_) = sr.find_call([1, 0, 2, 0, 0], idx=[2, 0, 2], n=5)
    assert solution(answer)(np.array([1]), 3).tolist() == [0, 1, 0]


@pytest.mark.parametrize("fill", [-np.inf, np.inf, np.nan])
def test_what_is_not_finite_matches_only_itself(fill):
    for want, inputs in [
        ([1, fill, 3, fill], {"x": np.array([1.0, 2, 3, 4]), "idx": np.array([3, 1])}),
        ([fill, 7, fill, 5], {"v": np.array([5.0, 7]), "idx": np.array([3, 1])}),
    ]:
        found = sr.find_call(want, **inputs)
        assert found and all(np.array_equal(solution(each)(**inputs), want, equal_nan=True) for each in found)


def test_a_product_beyond_floats_is_no_obstacle():
    v, idx = np.arange(40) * 10**9 + 1, np.arange(40) % 2 * (np.arange(40) > 37)
    want = [v[idx == 0].sum(), v[-1]]
    assert sr.find_call(want, v=v, idx=idx)[0].formula == "out[idx[i]] += v[i]"


def test_a_mask_is_counted_in_integers():
    inputs = {"mask": np.array([True, True, True, False, False]), "idx": np.array([0, 0, 2, 1, 2])}
    answer, *_ = sr.find_call([2, 0, 1], **inputs)
    assert answer.formula == "out[idx[i]] += mask[i]" and solution(answer)(**inputs).tolist() == [2, 0, 1]


def test_floats_stay_floats_though_the_wanted_ones_have_no_point():
    answer, *_ = sr.find_call([1, 7, 3, 5], x=[1.0, 2.0, 3.0, 4.0], v=[5.0, 7.0], idx=[3, 1])
    assert solution(answer)(np.zeros(2), np.array([0.5]), np.array([1])).tolist() == [0, 0.5]


def test_floats_are_cast_to_the_floats_that_integers_became():
    answer, *_ = sr.find_call([1, 0.5, 3, 2.5], x=[1, 2, 3, 4], v=[2.5, 0.5], idx=[3, 1])
    assert "x.to(torch.float32)" in answer.code("torch") and "v.to(out.dtype)" in answer.code("torch")


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({}, "1 to 5 inputs"),
        ({"x": np.zeros(10**6)}, "at most 500"),
        ({"np": [1]}, "named 'np'"),
        ({"x": "a"}, "not an array"),
    ],
)
def test_bad_inputs_are_refused(inputs, cause):
    with pytest.raises(ValueError, match=cause):
        sr.find_call([1], **inputs)


def test_the_command_reads_printed_tensors(capsys):
    text = "x = tensor([[10, 11, 12],\n        [20, 21, 22]])\nidx = tensor([2, 0])\nwant = tensor([12, 20])"
    assert main(["find", text, "--to", "jax"]) == 0
    assert "out[i] = x[i, idx[i]]" in capsys.readouterr().out
    assert main(["find", "x = [1, 2]\nwant = [7, 7, 9]"]) == 1
    assert main(["find", "x = [1, 2]"]) == 2
    assert "want = " in capsys.readouterr().err
