"""An op's signature, as Sphinx sets that of a function."""

import inspect

from docutils import nodes
from sphinx import addnodes

from ..catalog import Op


def forms(op: Op) -> list[inspect.Signature]:
    lowerings = [op.lowering, *([op.entry.other_form.lower] if op.entry.other_form else [])]
    return [inspect.signature(lowering) for lowering in lowerings]


def required(op: Op) -> list[str]:
    return [name for name, each in forms(op)[0].parameters.items() if each.default is each.empty]


def signatures(op: Op, brief: bool = False) -> addnodes.desc:
    """A brief signature has an ellipsis in place of its optional parameters."""
    description = addnodes.desc(domain="scatter", objtype="op", desctype="op", classes=["scatter", "op"])
    description.extend([*(_signature(op.name, form, brief) for form in forms(op)), addnodes.desc_content()])
    return description


def _signature(name: str, form: inspect.Signature, brief: bool) -> addnodes.desc_signature:
    module, _, function = name.rpartition(".")
    parameters, starred = addnodes.desc_parameterlist(), False
    for parameter in form.parameters.values():
        is_optional = parameter.default is not parameter.empty
        if brief and is_optional:
            parameters += _operator("…")
            break
        if parameter.kind is parameter.KEYWORD_ONLY and not starred:
            parameters += _operator("*")
            starred = True
        node = addnodes.desc_parameter("", "", addnodes.desc_sig_name("", parameter.name))
        if is_optional:
            node += addnodes.desc_sig_operator("", "=")
            node += nodes.inline(
                "", repr(parameter.default), classes=["default_value"], support_smartquotes=False
            )
        parameters += node
    prefix = addnodes.desc_addname("", f"sr.{module}.")
    return addnodes.desc_signature("", "", prefix, addnodes.desc_name("", function), parameters)


def _operator(text: str) -> addnodes.desc_parameter:
    return addnodes.desc_parameter("", "", addnodes.desc_sig_operator("", text))
