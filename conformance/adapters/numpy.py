from operator import attrgetter

import numpy as np

from scatter_ref.core.arrays import Array
from scatter_ref.core.call import Call

from ..calls import named

VERSION = f"NumPy {np.__version__}"


def run(call: Call) -> Array:
    name = call.op.removeprefix("numpy.")
    target, index, values, *_ = named(call).values()
    if name == "setitem":
        target[index] = values
    elif name == "setitem_iadd":
        target[index] += values
    else:
        attrgetter(name)(np)(*call.args, **call.kwargs)
    return target
