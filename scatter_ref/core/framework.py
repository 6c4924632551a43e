"""What the catalog knows of a framework. Each framework's package declares its own."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .arrays import (
    Arg,
    ArrayLike,
    DType,
    as_array,
    cast_if_lossless,
    is_literal,
    kind,
    lists_arrays,
    literal_as,
)
from .dialect import Dialect


class Method(NamedTuple):
    """`x.name(...)`, for a name that matches `pattern`, is the op that `op` expands to, if there is one.

    writes
        The method changes `x`, though the op may return a copy.
    takes_slices
        Its index and updates come as one `tf.IndexedSlices`.
    """

    pattern: str
    op: str
    writes: bool = False
    takes_slices: bool = False


class Assignment(NamedTuple):
    """The ops behind `x[index] = v` and `x[index] += v`, and the `refusal` of a form that has none.

    In `refusal`, `{verb}` is "set" or "add" and `{numpy}` is NumPy's op for the statement.
    For an op that takes only index arrays, an integer becomes an array of `integer_rank`.
    """

    sets: str | None = None
    adds: str | None = None
    refusal: str = "this assignment is not supported"
    integer_rank: int = 0


class RealCode(NamedTuple):
    """How a user of the framework writes a call.

    array, variable
        The constructors of an array, and of the target of a `Method` that takes slices.
    prefix
        What stands for the framework's name at the start of an op's.
    style
        A call is of a "function", or of a "method" of the first argument, or it is a "node" of an ONNX graph.
    """

    imports: str
    array: str
    prefix: str
    style: Literal["function", "method", "node"] = "function"
    variable: str = ""


@dataclass(frozen=True, eq=False)
class Framework:
    """`name` starts the name of each of its ops.

    checked
        The release that the ops were compared with. The tests hold it to the recorded conformance run.
    order
        Its place in every list of frameworks.
    integer, unsigned, floating, complex
        The dtypes that it gives to Python numbers.
    narrows
        By default it has no dtype wider than those, and narrows any array that it is given.
    dtype_names
        Names such as `torch.int` that do not mean what they mean in NumPy.
    imports
        What a bare name, such as `np`, means in call text that does not import it.
    aliases
        Patterns, each with its replacement, that in turn rewrite a dotted name into the catalog's.
    in_place_suffix
        An op's name with this added is the same op, but writes into its first argument.
    methods
        The first that matches a name counts.
    at_methods
        What the ops behind `x.at[index].name(...)` have before `name`.
    subscript
        The op behind the expression `x[index]`.
    numpy_arrays
        Its arrays are NumPy's, which in call text may stand for those of any framework.
    dialect
        What its own arrays do in call text.
    arrays_of
        For a library on top of another framework, the name of the one whose arrays it takes and returns.
    namespaces
        The modules and classes that hold its real functions, under the rest of each op's name.
    seeder
        The dotted name of the function that seeds its global random numbers, if it has any.
    real_code
        Without it, the entries of its ops show no example in its own spelling.
    version_argument
        The argument, such as `opset`, that says which version of an op is meant.
    skips_bad_indices
        Arguments, each with a pattern for the values by which a caller asks to skip or clip a bad index.
    promises
        Arguments by which a caller promises that the index is "unique" or "sorted".
    """

    name: str
    title: str
    _: KW_ONLY
    checked: str
    order: int
    axis_word: str = "axis"
    integer: str = "int64"
    unsigned: str = "uint64"
    floating: str = "float32"
    complex: str = "complex64"
    narrows: bool = False
    dtype_names: Mapping[str, str] = field(default_factory=dict)
    imports: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    in_place_suffix: str = ""
    methods: tuple[Method, ...] = ()
    at_methods: str | None = None
    assignment: Assignment = field(default_factory=Assignment)
    subscript: str | None = None
    numpy_arrays: bool = False
    dialect: Dialect = field(default_factory=Dialect)
    arrays_of: str | None = None
    namespaces: tuple[str, ...] = ()
    seeder: str | None = None
    real_code: RealCode | None = None
    version_argument: str | None = None
    skips_bad_indices: Mapping[str, str] = field(default_factory=dict)
    promises: Mapping[str, Literal["unique", "sorted"]] = field(default_factory=dict)

    def default_dtype(self, kind: str) -> DType:
        """The dtype of Python numbers of this kind."""
        names = {"b": "bool", "i": self.integer, "u": self.unsigned, "f": self.floating, "c": self.complex}
        return np.dtype(names[kind])

    def narrowed(self, dtype: DType) -> DType:
        """The dtype in which it takes an array of `dtype`."""
        default = self.default_dtype(kind(dtype)) if self.narrows else dtype
        return default if default.itemsize < dtype.itemsize else dtype

    def read(self, name: str, value: ArrayLike) -> Arg:
        """Read a target, or any other array whose dtype does not depend on another's."""
        array = as_array(name, value)
        if not is_literal(value) or lists_arrays(value):
            return Arg(name, array)
        return Arg(name, cast_if_lossless(array, self.default_dtype(array.dtype.kind)))

    def read_updates(self, name: str, value: ArrayLike, dtype: DType) -> Arg:
        """Read updates. Python numbers take the target's `dtype` when nothing is lost."""
        if is_literal(value):
            array = literal_as(name, value, dtype)
            if array.dtype == dtype:
                return Arg(name, array)
        return self.read(name, value)
