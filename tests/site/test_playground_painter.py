"""The playground's painter against the package's own."""

import json
import re
from xml.etree import ElementTree

import pytest

from docs._playground import assets
from docs._playground.bridge.scenes import as_data
from scatter_ref.calltext import parse
from scatter_ref.catalog import OPS
from scatter_ref.draw.paint import to_svg
from scatter_ref.explanation import Comparison, Explanation

TEXTS = {
    **{name: op.text(op.entry.legend) for name, op in list(OPS.items())[::5]},
    "hatched": "paddle.scatter([10, 20, 30], [2, 0, 2], [1, 2, 3], overwrite=False)",
    "refused": "torch.scatter([10, 20, 30], 0, [2, 5], [1, 2])",
    "dropped": "jax.at.max([10, 20, 30], [2, 5, -1], [1, 2, 99])",
    "folded": "numpy.add.at(zeros((40, 50)), arange(300) % 37, 1)",
    "markup": "torch.scatter([1], 0, [0], [1], reduce='<b>&amp;')",
}
NUMBER = re.compile(r"-?\d+\.?\d*(?:e-?\d+)?")


@pytest.fixture(scope="module")
def paint(chromium):
    with chromium.new_context() as context:
        page = context.new_page()
        page.add_script_tag(content=assets.script(("painter",)))
        script = "(scene) => new XMLSerializer().serializeToString(paint(JSON.parse(scene)))"
        yield lambda scene: page.evaluate(script, json.dumps(as_data(scene)))


def parts(svg):
    """Each element's words and attributes, and apart from them all the coordinates."""
    elements, numbers = [], []
    for element in ElementTree.fromstring(svg).iter():
        attributes = dict(element.attrib)
        # matplotlib at times draws the closing line of a path before it closes it.
        if "d" in attributes:
            attributes["d"] = re.sub(r"^(M([^A-Z]+)[A-Z].*)L\2z$", r"\1z", attributes["d"])
        for name in sorted(attributes.keys() & {"d", "x", "y", "transform"}):
            numbers += map(float, NUMBER.findall(attributes[name]))
            attributes[name] = NUMBER.sub("#", attributes[name])
        elements.append((element.tag, element.text, len(element), attributes))
    return elements, numbers


@pytest.mark.parametrize(("view", "width"), [("flow", 720), ("index", 340)])
@pytest.mark.parametrize("name", TEXTS)
def test_both_painters_give_the_same_svg(paint, name, view, width):
    scene = Comparison([Explanation(call) for call in parse(TEXTS[name])]).scene(view, width)
    (elements, numbers), (expected, expected_numbers) = parts(paint(scene)), parts(to_svg(scene, inline=True))
    assert elements == expected
    assert numbers == pytest.approx(expected_numbers, abs=0.002)
