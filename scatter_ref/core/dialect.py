"""How a framework's arrays differ from NumPy's, as far as call text imitates them.

Each framework's package declares its own, and `conformance/pasted.py` holds it to the real framework.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The defaults are NumPy's, with every name allowed."""

    # Names. None allows them all. The functions are in `module`, where that is not the framework's own name.
    module: str | None = None
    functions: frozenset[str] | None = None
    methods: frozenset[str] | None = None
    # Which of its ops that write in place are real functions under their names in the catalog.
    real_in_place: str = ""

    # PyTorch's `repeat`, `transpose(a, b)`, `squeeze`, `view(shape)` and `zeros(2, 3)`. `flatten` and casts
    # copy only if they must, and an integer in a subscript selects before index arrays do. None is unknown.
    torch_style: bool | None = False

    # Memory.
    mutable: bool = True
    shares_with_numpy: bool = False
    expand_copies: bool = False
    negative_strides: bool = True
    # `contiguous` moves the array itself to new memory.
    contiguous_in_place: bool = False
    reshaped_scalars_are_views: bool = True

    # Dtypes.
    # What Python's `int`, `float` and `complex` mean as dtypes, where not 64 bits. None is an error.
    python_types: Mapping[str, str | None] = field(default_factory=dict)
    # `to_tensor` and `to` take only a dtype or its full name, and given the name `to` always copies.
    takes_full_names: bool = False
    # Python numbers take the dtype of the arrays beside them in a list.
    weak_numbers: bool = False
    # In a list, NumPy's values of these kinds count as Python numbers.
    untyped_items: str = ""
    # A list may hold arrays of several dtypes.
    promotes_lists: bool = True
    # As a fill or an operand, a scalar whose dtype matches counts as a Python number.
    untyped_scalars: str = ""
    # It converts no number to a lower kind, and no array unasked.
    strict: bool = False
    # Beside an array of a higher kind, a mask or an array of integers takes its dtype.
    lifts_kinds: bool = False
    # Python integers that do not fit the default take 64 bits.
    widens_integers: bool = False
    # The float dtype of a quotient of integers, by their bytes, where not the default.
    quotients: Mapping[int, str] = field(default_factory=dict)
    # Half precision meets a Python number in float32, in these operators.
    single_precision_operators: tuple[str, ...] = ()
    # `//` of floats rounds the quotient before it takes the floor.
    floors_quotients: bool = False
    # For an operator or a function, a pattern of the dtypes that it has no CPU kernel for.
    lacks: Mapping[str, str] = field(default_factory=dict)
    # These have a kernel for any dtype where one side is a Python number.
    scaling_operators: tuple[str, ...] = ()

    # Shapes.
    # In a new shape, 0 keeps the size that the axis has.
    zero_keeps_size: bool = False
    # Several new axes are put in one after another.
    unsqueezes_in_turn: bool = False
    pads_repeats: bool = False
    transpose_permutes: bool = True
    size_counts: bool = True
    empty_ranges: bool = True
    argmax_axis: int | None = None

    # Subscripts.
    index_arrays: bool = True
    index_lists: bool = True
    # Index arrays work on an array that is not contiguous.
    indexes_views: bool = True
    # Whether a list is taken for a tuple of indices.
    is_tuple: Callable[[object], bool] = lambda index: False


def names(*groups: str) -> frozenset[str]:
    return frozenset(" ".join(groups).split())


ORDERINGS = ("lt", "le", "gt", "ge")
SHARED_FUNCTIONS = names(
    "zeros ones zeros_like ones_like eye stack reshape broadcast_to tile squeeze transpose argmax argmin"
)
NUMPY_FUNCTIONS = SHARED_FUNCTIONS | names(
    "array asarray full full_like arange identity ix_ ravel repeat expand_dims astype copy max"
)
NUMPY_METHODS = names(
    "reshape ravel flatten repeat squeeze transpose astype copy tolist item max argmax argmin",
    "T shape ndim size dtype device",
)

# Of arrays that may stand for those of any framework.
NEUTRAL = Dialect(shares_with_numpy=True, torch_style=None)
