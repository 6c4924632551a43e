"""Run the code that `translate` writes on the real frameworks, with other sizes and values too."""

import argparse
import functools
import importlib
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

import ml_dtypes
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from scatter_ref import ScatterError
from scatter_ref.calltext import format_calls
from scatter_ref.catalog import OPS
from scatter_ref.core.arrays import Array, Shape, kind
from scatter_ref.core.call import Call
from scatter_ref.porting import Translation
from scatter_ref.porting.problem import Input, Problem, split
from scatter_ref.samples import sample
from scatter_ref.samples.values import pick, values

from .adapters import FRAMEWORKS
from .answers import Answer, Died, Refused, agreement, describe, identical, reference
from .worker import IMPORT_SECONDS, Worker

# This module is also the adapter of its own workers.
VERSION = "generated code"
Ask = Callable[[Call], Answer]
Arrays = dict[Input, Array]


def run(request: Call) -> Array:
    """Call the `ported` of `kwargs["code"]` on `args`, in the framework that `op` names."""
    function, arrays = _load(request.op, request.kwargs["code"]), request.args
    if request.op == "onnx":
        return function(arrays)
    if request.op == "numpy":
        for array in arrays:
            array.flags.writeable = False
        return np.asarray(function(*arrays))
    adapter = importlib.import_module(f"conformance.adapters.{request.op}")
    if request.op in ("torch", "paddle"):
        tensors, to_array = list(map(adapter.to_tensor, arrays)), adapter.to_array
    elif request.op == "tf":
        tensors, to_array = list(map(adapter.tf.constant, arrays)), lambda tensor: np.asarray(tensor.numpy())
    else:
        tensors, to_array = list(map(adapter.jax.device_put, arrays)), np.asarray
    result = to_array(function(*tensors))
    if not all(
        identical(to_array(tensor), array).all() for tensor, array in zip(tensors, arrays, strict=True)
    ):
        raise AssertionError("ported changed an input")
    return result


@functools.lru_cache(4)
def _load(target: str, code: str) -> Callable[..., Array]:
    names: dict[str, Any] = {}
    exec(code, names)
    return _session(names["ported"]()) if target == "onnx" else names["ported"]


def _session(model: Any) -> Callable[..., Array]:
    import onnx.reference
    import onnxruntime

    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    ends = [*model.graph.input, *model.graph.output]
    if any(end.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16 for end in ends):
        return functools.partial(_run_bfloat16, session, model)
    return lambda arrays: session.run(
        None, {i.name: a for i, a in zip(model.graph.input, arrays, strict=True)}
    )[0]


def _run_bfloat16(session: Any, model: Any, arrays: tuple[Array, ...]) -> Array:
    """`run` takes NumPy's own dtypes only, so buffers are bound instead."""
    import ctypes

    import onnx
    from onnxruntime import OrtValue

    owned = [np.array(array, order="C") for array in arrays]
    feeds = {
        i.name: OrtValue.ortvalue_from_numpy_with_onnx_type(array, i.type.tensor_type.elem_type)
        for i, array in zip(model.graph.input, owned, strict=True)
    }
    (out,) = session.run_with_ort_values(None, feeds)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(out.element_type())
    size = int(np.prod(out.shape())) * dtype.itemsize
    return np.frombuffer(ctypes.string_at(out.data_ptr(), size), dtype).reshape(out.shape())


def call_with(translation: Translation, arrays: Arrays) -> Call:
    arguments = translation._problem.with_arrays(translation._arguments, arrays)
    return Call(translation._op.name, *split(arguments, translation._positional))


def _is_valid(translation: Translation, arrays: Arrays) -> bool:
    """Valid, and not only because the op skips its checks where nothing is selected."""
    call = call_with(translation, arrays)
    if isinstance(reference(call), Refused):
        return False
    problem, plan = translation._problem, OPS[call.op].lower(call.args, call.kwargs)
    if plan.address.size and all(array.size for array in arrays.values()):
        return True
    # With two cells on each empty axis, the op shows what it would have checked.
    filled = call_with(
        translation, {i: np.ones([n or 2 for n in a.shape], a.dtype) for i, a in arrays.items()}
    )
    try:
        meant = OPS[call.op].lower(filled.args, filled.kwargs).address
    except ScatterError:
        return False
    space, sizes = plan.address.shape, plan.address.target_shape
    if len(space) != len(meant.shape) or any(n and n != m for n, m in zip(space, meant.shape, strict=True)):
        return False
    for axis, coordinate, _ in meant.indexed():
        low, high = coordinate.bounds.accepted(sizes[axis], 1)
        for index in (arrays[given] for given in problem.indices):
            values = index[..., axis - problem.axis] if problem.style == "tuple" else index
            if (low is not None and (values < low).any()) or (high is not None and (values > high).any()):
                return False
    return _shapes_fit(problem, arrays, space, sizes)


def _shapes_fit(problem: Problem, arrays: Arrays, space: Shape, sizes: Shape) -> bool:
    others = [d for d in range(len(space)) if d != problem.axis]
    if problem.style == "axis" and any(space[d] > sizes[d] for d in others):
        return False
    if not isinstance(problem.updates, Input):
        return True
    pairs = list(zip(arrays[problem.updates].shape[::-1], space[::-1], strict=False))
    match problem.updates_fit:
        case "crop":
            return all(
                have >= need if problem.style == "axis" else have >= need > 0 or have == need
                for have, need in pairs
            )
        case "broadcast":
            return all(have in (1, need) for have, need in pairs)
    return problem.updates_fit == "cycle" or all(have == need for have, need in pairs)


def variations(translation: Translation, rng: Generator, edges: bool, count: int) -> Iterator[Arrays]:
    """The call's own arrays, then others of their ranks. Only the reference judges which are valid."""
    problem = translation._problem
    own = problem.arrays(translation._arguments)
    if _is_valid(translation, own):
        yield own
    for _ in range(12 * count):
        resized = {size: 0 if rng.random() < 0.05 else int(rng.integers(1, 6)) for size in range(30)}
        reach, arrays = pick(rng, ((-7, 7), (-2, 2), (0, 3), (0, 2), (-1, 1), (0, 1))), {}
        for given, array in own.items():
            shape = [resized.get(n, n) for n in array.shape]
            shape = [pick(rng, (1, 1, n + 1, max(n - 1, 0))) if rng.random() < 0.15 else n for n in shape]
            if given not in problem.indices:
                # Casts of huge floats to integers are undefined.
                arrays[given] = values(
                    rng, edges and given.dtype == problem.plan.dtypes[2], tuple(shape), given.dtype
                )
                continue
            if problem.style == "tuple":
                shape[-1] = problem.depth
            dtype = given.dtype
            if dtype.name in ("int32", "int64") and not translation._job.w.fixes_dtypes:
                dtype = np.dtype(pick(rng, ("int32", "int64")))
            low = reach[0] if dtype.kind == "i" else 0
            arrays[given] = np.asarray(rng.integers(low, reach[1], shape)).astype(dtype)
        if _is_valid(translation, arrays):
            yield arrays
            if not (count := count - 1):
                return


def _agrees(translation: Translation, call: Call, theirs: Answer) -> bool:
    """Bit for bit, but for what the port's notes admit."""
    ours, topics = reference(call), {note.topic for note in translation._notes}
    assert not isinstance(ours, Refused)
    if isinstance(theirs, Refused | Died) or (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    excused = np.zeros(ours.shape, bool)
    if kind(ours.dtype) in "fc":
        a, b = ours.astype(np.complex128), theirs.astype(np.complex128)
        if "Signed zero" in topics or kind(ours.dtype) == "c":
            excused |= a == b
        if "Rounding" in topics or kind(ours.dtype) == "c":
            dtypes = (*translation._problem.plan.dtypes, translation._job.dtype)
            error = 16 * max(float(ml_dtypes.finfo(dtype).eps) for dtype in dtypes)
            excused |= np.isclose(a, b, rtol=error, atol=10 * error) | ~(np.isfinite(a) & np.isfinite(b))
    return agreement(call, ours, np.where(excused, ours, theirs)) is not None


def check(
    call: Call, target: str, ask: Ask, rng: Generator, edges: bool, count: int
) -> Iterator[tuple[str, str]]:
    """Port one call, and try the port. Each outcome comes with a report if it is a "failure"."""
    try:
        translation = Translation(call, target)
    except ScatterError as error:
        yield (
            ("refused", "")
            if error.rule == "portable"
            else ("failure", f"{format_calls([call])}\n    {error}")
        )
        return
    yield "ports", ""

    def answer(arrays: tuple[Array, ...]) -> Answer:
        return ask(Call(target, tuple(map(np.array, arrays)), {"code": translation.code}))

    for arrays in variations(translation, rng, edges, count):
        if any(note.topic == "NaN" for note in translation._notes):
            with np.errstate(invalid="ignore"):
                arrays = {i: np.where(a != a, np.ones((), a.dtype), a) for i, a in arrays.items()}
        varied, theirs = call_with(translation, arrays), answer(tuple(arrays.values()))
        if _agrees(translation, varied, theirs):
            yield "runs", ""
        else:
            sides = f"ours   {describe(reference(varied))}\n    theirs {describe(theirs)}"
            yield "failure", f"{format_calls([varied])}\n    {sides}\n{translation.code}"
    for note in translation._notes:
        theirs = answer(note.arrays)
        if isinstance(theirs, np.ndarray) and (
            not note.outcomes or identical(np.array(note.outcomes), np.asarray(theirs.flat[note.cell])).any()
        ):
            yield "notes", ""
        else:
            yield "failure", f"untrue note: {note.text}\n    theirs {describe(theirs)}\n{translation.code}"


def check_op(
    op: str, target: str, ask: Ask, seed: int, calls: int, count: int = 3
) -> Iterator[tuple[str, str]]:
    for number in range(calls):
        rng, edges = np.random.default_rng([seed, zlib.crc32(op.encode()), number]), number % 2 == 1
        yield from check(sample(op, rng, edges), target, ask, rng, edges, count)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.ported", description=__doc__)
    add = parser.add_argument
    add("--to", action="append", choices=FRAMEWORKS, help="a target to run; may be repeated (default: all)")
    add("--only", action="append", metavar="GLOB", help="ops to port, such as 'paddle.*'; may be repeated")
    add("--calls", type=int, default=10, metavar="N", help="random calls to port for each op (default: 10)")
    add("--seed", type=int, default=0, metavar="N", help="seed of the random calls (default: 0)")
    add("--show", type=int, default=1, metavar="N", help="failures to print for each op (default: 1)")
    options = parser.parse_args(argv)
    ops = [op for op in OPS if any(fnmatchcase(op, glob) for glob in options.only or ["*"])]
    if not ops or options.calls < 1 or options.seed < 0:
        parser.error("--only must match an op, --calls must be positive and --seed must not be negative")
    failures = 0
    for target in options.to or FRAMEWORKS:
        total: Counter[str] = Counter()
        with Worker("conformance.ported", IMPORT_SECONDS) as worker:
            version = worker.evaluate(f"from conformance.adapters.{target} import VERSION\nVERSION")
            if not version.startswith("'"):
                parser.exit(2, f"{target} did not load: it {version}\n`make conformance` installs it.\n")
            for op in tqdm(ops, target, leave=False, disable=None):
                outcomes = list(check_op(op, target, worker.ask, options.seed, options.calls))
                total.update(outcome for outcome, _ in outcomes)
                for report in [report for _, report in outcomes if report][: options.show]:
                    tqdm.write(f"to {target}: {report}")
        print(
            f"{version[1:-1]}: {total['ports']} calls ported and {total['refused']} refused, {total['runs']} "
            f"runs agree, {total['notes']} notes confirmed. Failures: {total['failure']}.",
            flush=True,
        )
        failures += total["failure"]
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
