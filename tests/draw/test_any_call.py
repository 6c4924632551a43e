"""Any call of any op draws cleanly, and every number that it shows is the one that the op computed."""

import itertools
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest

import scatter_ref as sr
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.catalog.samples import sample
from scatter_ref.draw import NARROW, VIEWS, WIDE, Scene
from scatter_ref.draw.scene import Box, Path, Text, line
from scatter_ref.explanation import Comparison, Explanation

each_op = pytest.mark.parametrize("op", OPS.values(), ids=OPS)


def ink(text):
    """Left, top, right and bottom of a text's glyphs."""
    width, height = text.width, 0.9 * text.size
    if text.upright:
        return text.x - height / 2, text.y - width / 2, text.x + height / 2, text.y + width / 2
    left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    return left, text.y - height / 2, left + width, text.y + height / 2


def points_on(path):
    t = np.linspace(0, 1, 40)[:, None]
    points, found = np.array(path.points), []
    for run in re.finditer("CCC|L", path.verbs):
        p = points[run.start() - 1 : run.end()]
        if len(p) == 2:
            found.append((1 - t) * p[0] + t * p[1])
        else:
            found.append(
                (1 - t) ** 3 * p[0] + 3 * t * (1 - t) ** 2 * p[1] + 3 * t**2 * (1 - t) * p[2] + t**3 * p[3]
            )
    return np.concatenate(found)


def is_band(box):
    """It lies behind the arrows and their words, and has no border."""
    return (box.stroke, box.fill) == (None, "muted-fill")


def flaws(scene, width):
    return [flaw for variant in (scene, *scene.reordered) for flaw in own_flaws(variant, width)]


def own_flaws(scene, width):
    texts = [item for item in scene.items if isinstance(item, Text)]
    left, top, right, bottom = np.array([ink(text) for text in texts]).T
    found = [f"{scene.width} px wide"] * (scene.width > width)
    found += [f"{text.text!r} is too small" for text in texts if text.size < 12]
    outside = (left < 0) | (top < 0) | (right > scene.width) | (bottom > scene.height)
    found += [f"{texts[n].text!r} leaves the canvas" for n in np.flatnonzero(outside)]

    def meets(x0, y0, x1, y1):
        return (left < x1 - 0.2) & (x0 < right - 0.2) & (top < y1 - 0.2) & (y0 < bottom - 0.2)

    for a, b in np.argwhere(np.triu(meets(*(side[:, None] for side in (left, top, right, bottom))), 1)):
        found.append(f"{texts[a].text!r} overlaps {texts[b].text!r}")
    for item in scene.items:
        if isinstance(item, Path) and not (item.stroke or "").endswith("hatch"):
            x, y = points_on(item).T[:, :, None]
            found += [
                f"a line crosses {texts[n].text!r}" for n in np.flatnonzero(meets(x, y, x, y).any(axis=0))
            ]
        elif isinstance(item, Box) and not is_band(item):
            x0, y0, x1, y1 = item.x, item.y, item.x + item.width, item.y + item.height
            inside = (left >= x0) & (right <= x1) & (top >= y0) & (bottom <= y1)
            found += [
                f"{texts[n].text!r} crosses a border" for n in np.flatnonzero(meets(x0, y0, x1, y1) & ~inside)
            ]
            found += ["a box leaves the canvas"] * (x0 < 0 or y0 < 0 or x1 > scene.width or y1 > scene.height)
    return found


def states(text, value):
    """Whether `text` reads back as `value`: exactly, or to four digits if it says that it is rounded."""
    if value.dtype.kind in "biu":
        return text == str(value.item())
    read = complex(text.lstrip("≈")) if value.dtype.kind == "c" else float(text.lstrip("≈"))
    if not text.startswith("≈"):
        return repr(np.array(read).astype(value.dtype).item()) == repr(value.item())
    # The greatest float64 rounds up to a number that Python reads as infinity.
    got, want = np.nan_to_num([[read.real, read.imag], [value.item().real, value.item().imag]])
    return np.allclose(got, want, rtol=1e-2 if value.dtype.itemsize == 2 else 6e-4, atol=0)


def check_numbers(explanation, scene):
    result, plan = explanation.result, explanation.plan
    drawn = [item for item in scene.items if isinstance(item, Text) and item.part == "value" and item.tag]
    for text in drawn:
        if text.tag.role == "out":
            assert states(text.text, result.flat[text.tag.cell])
        elif text.tag.role == "old":
            assert states(text.text, plan.target.array.flat[text.tag.cell])
        elif text.tag.role == "update":
            cells = explanation.trace.source_of(explanation.trace.write(text.tag.writes[0]).elements)
            assert any(states(text.text, value) for value in plan.updates.array.flat[cells])
    if 0 < result.size <= 24:
        stated = re.search(r"and out is (.*?)\.(?: |$)", scene.alt)[1]
        assert all(
            itertools.starmap(states, zip(re.findall(r"[^\[\], ]+", stated), result.flat, strict=True))
        )
        assert len({text.tag.cell for text in drawn if text.tag.role == "out"}) == result.size
    (script,) = json.loads(json.dumps(scene.script))
    for cell, equation in script["orders"][0]["cells"].items():
        check_equation(equation, result.flat[int(cell)])
    for order, variant in zip(script["orders"], [scene, *scene.reordered], strict=True):
        final = script["start"] | {
            cell: shown for step in order["steps"] for cell, shown in step["cells"].items()
        }
        for text in variant.items:
            if isinstance(text, Text) and text.part == "value" and text.tag and text.tag.role == "out":
                assert text.text == final.get(str(text.tag.cell), [text.text])[0]


def check_equation(equation, value):
    bare, remark = re.fullmatch(r"(.*?)( \((?:in |its |\d+ updates).*\))?", equation).groups()
    *_, working, answer = bare.replace(" ≈ ", " = ≈").split(" = ")
    assert states(answer, value), equation
    if not remark and re.fullmatch(r"(min|max|[-+*/(), \d.])+", working):
        tolerance = 0.05 if value.dtype.itemsize == 2 else 1e-4
        assert np.isclose(eval(working), complex(value), rtol=tolerance, atol=tolerance), equation


def check_call(call, views):
    explanation = Explanation(call)
    assert explanation.error is None or explanation.error.rule in str(explanation)
    for view, width in views:
        scene = explanation.scene(view, width)
        assert not flaws(scene, width), (view, width, call)
        if explanation.error is None and view != "steps":
            check_numbers(explanation, scene)


@each_op
def test_random_calls(op):
    rng = np.random.default_rng(zlib.crc32(op.name.encode()))
    for n in range(8):
        call = sample(op.name, rng, edges=n >= 3)
        check_call(call, [("flow", (WIDE, NARROW)[n % 2]), (VIEWS[1 + n % 3], (NARROW, WIDE)[n % 2])])


@pytest.mark.slow
@each_op
def test_catalog_figures(op):
    for text in filter(None, [op.entry.legend, op.entry.diagram, op.entry.counterpart]):
        comparison = Comparison([Explanation(call) for call in parse(op.text(text))])
        assert "is refused" not in comparison.scene("index", WIDE).alt
        for view, width in itertools.product(("legend", "index"), (WIDE, NARROW)):
            assert not flaws(comparison.scene(view, width), width), (view, width)


@each_op
def test_refusals(op):
    for text in op.entry.rules.values():
        (call,) = parse(op.text(text))
        check_call(call, [("flow", NARROW)])
        explanation = Explanation(call)
        assert explanation.error.fault.detail in explanation.scene("flow", WIDE).alt
        # To a PyTorch user, a rank is a process.
        assert not re.search(r"(?<!-)\branks?\b", str(explanation.error))


@pytest.mark.parametrize(
    ("target", "count"),
    [
        ((64,), 64),
        ((2, 32), 2),
        ((300,), 9),
        ((20, 20), 5),
        ((7,), 500),
        ((100_000,), 20_000),
        ((500, 300), 700),
        ((3, 5000), 4),
        ((9, 8, 7), 12),
        ((5, 4, 3, 3), 6),
        ((2, 2, 2, 2, 2), 3),
        ((4, 3, 3, 3, 3, 3), 5),
    ],
)
@pytest.mark.parametrize("op", ["jax.at.set", "jax.at.add", "jax.at.max", "onnx.Gather"])
def test_large_calls(op, target, count):
    rng = np.random.default_rng(count)
    x = rng.normal(size=target).astype("float32")
    index = rng.integers(-2, target[0] + op.startswith("jax"), count)
    updates = [rng.integers(-99, 99, (count, *target[1:])).astype("float32")] * op.startswith("jax")
    call = sr.explain(op, x, index, *updates).call
    check_call(call, [("flow", WIDE), ("flow", NARROW), ("index", NARROW), ("steps", WIDE)])


@pytest.mark.parametrize(
    ("item", "flaw"),
    [
        (Text(24, 22, "7"), "'123' overlaps '7'"),
        (Text(95, 50, "long"), "'long' leaves the canvas"),
        (line((30, 0), (30, 40)), "a line crosses '123'"),
        (Box(30, 0, 40, 40, "ink"), "'123' crosses a border"),
    ],
)
def test_planted_flaws_are_found(item, flaw):
    clean = Scene(100, 100, (Text(20, 20, "123"),), "")
    assert not flaws(clean, 100)
    assert flaws(replace(clean, items=(*clean.items, item)), 100) == [flaw]


@pytest.mark.parametrize("view", VIEWS)
def test_a_write_into_an_empty_target_draws(view):
    numbers = sr.jax.lax.ScatterDimensionNumbers((), (0,), ())
    call = sr.explain("jax.lax.scatter_add", np.zeros(0), np.zeros((2, 0), int), np.ones(2), numbers)
    assert call.error is None and not flaws(call.scene(view, WIDE), WIDE)


def test_one_legend_holds_an_op_with_an_index_array_and_one_without():
    indexed = sr.explain("torch.scatter", [1, 2, 3], 0, [1], [9])
    scene = sr.compare(indexed, sr.explain("torch.slice_scatter", [1, 2, 3], [9], 0, 1, 2)).scene(
        "legend", WIDE
    )
    assert [item.text for item in scene.items if isinstance(item, Text)].count("Out of range:") == 1
