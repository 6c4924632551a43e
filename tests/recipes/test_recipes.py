import numpy as np
import pytest

from conformance.recipes import check, inputs_of
from scatter_ref.recipes import RECIPES, TARGETS

each_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)


def solution(code):
    names = {}
    exec(code, names)
    return names["solution"]


@each_recipe
def test_numpy_code_agrees_with_the_loop(recipe):
    check(recipe, "numpy", trials=40)


@each_recipe
def test_every_framework_has_code(recipe):
    assert tuple(recipe.bodies) == TARGETS
    assert tuple(recipe.example) == recipe.parameters
    for to in TARGETS:
        compile(recipe.code(to), to, "exec")


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if "n" in recipe.sizes])
def test_samples_have_repeats_and_empty_groups(name):
    recipe = RECIPES[name]
    drawn = list(inputs_of(recipe, 12))[1:]
    counts = [np.bincount(each[recipe.sizes["n"].of].ravel(), minlength=each["n"]) for each in drawn]
    assert any(count.max() > 1 and count.min() == 0 for count in counts)


@each_recipe
def test_parameters_can_take_the_names_of_each_other_and_of_variables(recipe):
    new = ["out", "order", "index", "x"][: len(recipe.parameters)]
    code = recipe.code("numpy", "solution", dict(zip(recipe.parameters, new, strict=True)))
    got = solution(code)(**dict(zip(new, recipe.arrays(recipe.example).values(), strict=True)))
    np.testing.assert_allclose(got, recipe.answer(recipe.example))


def test_a_size_that_is_left_out_is_a_constant_or_comes_from_its_array():
    recipe, ids = RECIPES["count_values"], np.array([2, 0, 2])
    assert solution(recipe.code("numpy", "solution", {"index": "ids"}))(ids=ids).tolist() == [1, 0, 2]
    assert solution(recipe.code("numpy", "solution", {"index": "n"}, {"n": 4}))(n=ids).tolist() == [
        1,
        0,
        2,
        0,
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"x": "x"}, "a name or a constant for k"),
        ({"x": "np", "k": "k"}, "'np' cannot name"),
        ({"x": "lambda", "k": "k"}, "'lambda' cannot name"),
    ],
)
def test_code_that_could_not_run_is_refused(names, message):
    with pytest.raises(ValueError, match=message):
        RECIPES["keep_top_k"].code("numpy", names=names)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pick_one_per_row", {"index": [-1, 0, 0]}),
        ("pick_one_per_row", {"index": [9, 0, 0]}),
        ("pick_one_per_row", {"index": [0, 0, 0, 0]}),
        ("pick_one_per_row", {"index": [[0], [0], [0]]}),
        ("pick_one_per_row", {"index": [0.0, 0.0, 0.0]}),
        ("mean_by_group", {"x": [1, 2, 3, 4, 5]}),
        ("max_by_group", {"x": [1, 2, 3, 4, np.nan]}),
        ("max_by_group", {"n": 2}),
        ("invert_permutation", {"order": [0, 0, 1]}),
        ("keep_top_k", {"x": [[1, 1, 1]]}),
        ("set_at_pairs", {"pairs": [[0, 0], [0, 0], [1, 1]]}),
        ("set_at_pairs", {"new": [0.5, 0.5, 0.5]}),
    ],
)
def test_there_is_no_answer_where_the_frameworks_may_differ_from_the_loop(name, change):
    assert RECIPES[name].answer(RECIPES[name].example | change) is None
