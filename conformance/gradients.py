"""Ask the real frameworks for gradients through a collision: `python -m conformance.gradients [--record]`."""

import argparse
import ast
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from scatter_ref.calltext import parse
from scatter_ref.core.gradients import gradients
from scatter_ref.explanation import Explanation

from .worker import Worker

RECORD = Path(__file__).with_name("gradients.json")
TARGET, INDEX, UPDATES = [10.0, 20.0, 30.0, 40.0], [2, 0, 2], [1.0, 2.0, 3.0]
UPSTREAM = [5.0, 6.0, 7.0, 8.0]

# Each call as call text, and as its framework spells it. `t` is the index with a trailing axis.
CALLS = {
    "torch.scatter(x, 0, i, u)": "torch.scatter(x, 0, i, u)",
    "torch.index_copy(x, 0, i, u)": "torch.index_copy(x, 0, i, u)",
    "torch.index_put(x, (i,), u)": "torch.index_put(x, (i,), u)",
    "torch.scatter_add(x, 0, i, u)": "torch.scatter_add(x, 0, i, u)",
    "torch.gather(x, 0, i)": "torch.gather(x, 0, i)",
    "paddle.scatter(x, i, u)": "paddle.scatter(x, i, u)",
    "paddle.put_along_axis(x, i, u, 0)": "paddle.put_along_axis(x, i, u, 0)",
    "paddle.scatter_nd_add(x, t, u)": "paddle.scatter_nd_add(x, t, u)",
    "paddle.gather(x, i)": "paddle.gather(x, i)",
    "tf.tensor_scatter_nd_update(x, t, u)": "tf.tensor_scatter_nd_update(x, t, u)",
    "tf.tensor_scatter_nd_add(x, t, u)": "tf.tensor_scatter_nd_add(x, t, u)",
    "tf.gather_nd(x, t)": "tf.gather_nd(x, t)",
    "jax.at.set(x, i, u)": "x.at[i].set(u)",
    "jax.at.add(x, i, u)": "x.at[i].add(u)",
}

# Each program binds `grads` to the gradients for x and u, with None for one that the loss does not use.
_PROGRAMS = {
    "torch": """
import torch
x, i, t, u, w = map(torch.tensor, {values})
x.requires_grad = u.requires_grad = True
out = {call}
grads = torch.autograd.grad((out * w[: len(out)]).sum(), (x, u), allow_unused=True)
""",
    "paddle": """
import paddle
x, i, t, u, w = map(paddle.to_tensor, {values})
x.stop_gradient = u.stop_gradient = False
out = {call}
grads = paddle.grad((out * w[: len(out)]).sum(), (x, u), allow_unused=True)
""",
    "tf": """
import tensorflow as tf
x, i, t, u, w = map(tf.constant, {values})
with tf.GradientTape() as tape:
    tape.watch([x, u])
    out = {call}
    loss = tf.reduce_sum(out * w[: len(out)])
grads = [g if g is None else tf.convert_to_tensor(g).numpy() for g in tape.gradient(loss, [x, u])]
""",
    "jax": """
import jax
x, i, t, u, w = map(jax.numpy.array, {values})
grads = jax.grad(lambda x, u: ({call} * w).sum(), (0, 1))(x, u)
""",
}


def reference(call_text: str, reward_losers: bool) -> list[Any]:
    """Our gradients for x and u."""
    names = f"x = {TARGET}\ni = {INDEX}\nt = {[[i] for i in INDEX]}\nu = {UPDATES}\n"
    explanation = Explanation(*parse(names + call_text))
    assert explanation.trace is not None
    found = gradients(explanation.trace, np.array(UPSTREAM[: explanation.result.size]), reward_losers)
    return [None if gradient is None else gradient.tolist() for gradient in found]


def verdict(call_text: str, answer: list[Any]) -> str | None:
    """Which of the two known rules a framework's answer follows, if either."""
    rules = {"true derivative": False, "losers get it too": True}
    return next((name for name, losers in rules.items() if reference(call_text, losers) == answer), None)


def recorded() -> dict[str, dict[str, Any]]:
    return json.loads(RECORD.read_text(encoding="utf-8"))


def _ask() -> dict[str, dict[str, Any]]:
    answers = {}
    values = (TARGET, INDEX, [[i] for i in INDEX], UPDATES, UPSTREAM)
    for framework, program in _PROGRAMS.items():
        with Worker(f"conformance.adapters.{framework}") as worker:
            for text in (text for text in CALLS if text.startswith(f"{framework}.")):
                source = program.format(values=values, call=CALLS[text])
                answer = worker.evaluate(source + "[None if g is None else g.tolist() for g in grads]")
                if not answer.startswith("["):
                    sys.exit(f"{text} {answer}")
                answers[text] = {"version": worker.version, "gradients": ast.literal_eval(answer)}
    return answers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help=f"write the answers to {RECORD.name}")
    record = parser.parse_args().record
    answers = _ask()
    if record:
        lines = (f"  {json.dumps(text)}: {json.dumps(answer)}" for text, answer in answers.items())
        RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    known, failed = recorded(), 0
    for text, answer in answers.items():
        rule = verdict(text, answer["gradients"])
        changed = answer["gradients"] != known[text]["gradients"]
        failed += changed or rule is None
        print(f"{text}: {rule or answer['gradients']}{' (not as recorded)' * changed}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
