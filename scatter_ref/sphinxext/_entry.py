"""`scatter-op`: an op's whole entry, from the catalog."""

import inspect
from collections.abc import Iterator
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.util.nodes import make_id
from sphinx.util.typing import OptionSpec

from ..calltext import format_calls, parse
from ..catalog import Lowering, Op, find
from ..checked import checked_against
from ..explanation import Explanation
from ..porting import equivalents
from ._domain import note_entry
from ._figures import ScatterDirective
from ._loop_source import loop_source
from ._nodes import folded
from ._prose import code, prose

_HALF_PRECISION = {
    "round each step": "In half precision, the result is rounded after each update.",
    "round once": "In half precision, a cell's updates are combined in float32 and rounded once.",
}
_IMPORTS = "import numpy as np\nimport scatter_ref as sr"


class OpDirective(ScatterDirective):
    required_arguments = 1
    option_spec: ClassVar[OptionSpec] = {"no-index": directives.flag}

    def build(self) -> list[nodes.Node]:
        op = find(self.arguments[0])
        entry = nodes.container("", *self._parts(op), classes=["scatter-op"])
        for node in entry.findall(nodes.Element):
            self.set_source_info(node)
        if "no-index" in self.options:
            return [entry]
        anchor = make_id(self.env, self.state.document, term=op.name, prefix="")
        entry["ids"].append(anchor)
        self.state.document.note_explicit_target(entry)
        note_entry(self.env, op.name, anchor)
        return [addnodes.index(entries=[("single", op.name, anchor, "", None)]), entry]

    def _parts(self, op: Op) -> Iterator[nodes.Node]:
        notes, prompt, examples = op.doc.removeprefix(op.summary).partition("\n>>> ")
        legend = op.text(op.entry.legend)
        yield self.figure(self.draw(legend, "legend"))
        yield _signatures(op)
        yield from prose(op.summary)
        if op.entry.half_precision:
            yield from prose(_HALF_PRECISION[op.entry.half_precision])
        yield from prose(notes)
        figures = list(self._further_figures(op, legend))
        if op.name.endswith("_"):
            # An in-place form has the figures of its op over again.
            yield folded("", *figures, title="More figures")
        else:
            yield from figures
        yield _heading("Examples")
        yield from _doctest(op, (prompt + examples).strip())
        yield folded("", code(loop_source(op)), title="Definition as a plain loop", classes=["no-search"])
        yield folded("", _rules(op), title=f"Rules and their errors ({len(op.entry.rules)})")
        yield from _equivalents(op)
        yield nodes.paragraph("", f"Checked against {checked_against(op.name)}.", classes=["scatter-checked"])

    def _further_figures(self, op: Op, legend: str) -> Iterator[nodes.Node]:
        calls = parse(legend)
        yield _heading("Where each value comes from" if _is_gather(op) else "Where each update goes")
        yield self.figure(self.draw(legend if len(calls) == 1 else format_calls(calls[:1]), "index"))
        if op.entry.counterpart:
            counterpart = op.text(op.entry.counterpart)
            if format_calls(parse(counterpart)) != format_calls(calls):
                yield _heading("Overwrite vs accumulate")
                yield self.figure(self.draw(counterpart, "flow"))


def _is_gather(op: Op) -> bool:
    call = parse(op.text(op.entry.legend))[0]
    return op.lower(call.args, call.kwargs).is_gather


def _heading(text: str) -> nodes.rubric:
    return nodes.rubric(text, text, classes=["scatter-heading"])


def _signatures(op: Op) -> addnodes.desc:
    forms = [op.lowering, *([op.entry.other_form.lower] if op.entry.other_form else [])]
    description = addnodes.desc(domain="scatter", objtype="op", desctype="op", classes=["scatter", "op"])
    description.extend([*(_signature(op.name, form) for form in forms), addnodes.desc_content()])
    return description


def _signature(name: str, form: Lowering) -> addnodes.desc_signature:
    module, _, function = name.rpartition(".")
    parameters, starred = addnodes.desc_parameterlist(), False
    for parameter in inspect.signature(form).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not starred:
            parameters += addnodes.desc_parameter("", "", addnodes.desc_sig_operator("", "*"))
            starred = True
        node = addnodes.desc_parameter("", "", addnodes.desc_sig_name("", parameter.name))
        if parameter.default is not parameter.empty:
            node += addnodes.desc_sig_operator("", "=")
            node += nodes.inline(
                "", repr(parameter.default), classes=["default_value"], support_smartquotes=False
            )
        parameters += node
    prefix = addnodes.desc_addname("", f"sr.{module}.")
    return addnodes.desc_signature("", "", prefix, addnodes.desc_name("", function), parameters)


def _doctest(op: Op, examples: str) -> list[nodes.Node]:
    """The nodes that sphinx.ext.doctest runs. They bring their own imports, in a group of their own."""
    block = code(examples, "pycon")
    block.attributes |= {"testnodetype": "doctest", "groups": [op.name], "options": {}}
    return [nodes.comment(_IMPORTS, _IMPORTS, testnodetype="testsetup", groups=[op.name]), block]


def _rules(op: Op) -> nodes.definition_list:
    rules = nodes.definition_list(classes=["scatter-rules"])
    for rule, example in op.entry.rules.items():
        text = op.text(example)
        message = str(Explanation(parse(text)[0]).error).partition(f" Rule {rule.id}: ")[0]
        error = nodes.paragraph("", message, classes=["scatter-error"], support_smartquotes=False)
        rules += nodes.definition_list_item(
            "",
            nodes.term("", "", nodes.literal(rule.id, rule.id)),
            nodes.definition("", *prose(op.sentence(rule)), code(text), error),
        )
    return rules


def _equivalents(op: Op) -> Iterator[nodes.Node]:
    panels = [
        nodes.container("", nodes.rubric(title, title), code(source.strip()))
        for title, source in equivalents(op).items()
    ]
    if panels:
        lead = prose(
            "The legend's first call, as `sr.translate` ports it. The code holds for any sizes of these "
            "ranks, and its comments say what still differs."
        )
        tabs = nodes.container("", *panels, classes=["scatter-tabs"])
        yield folded("", *lead, tabs, title="In other frameworks", classes=["no-search"])
