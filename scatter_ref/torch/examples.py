"""The call text that PyTorch's `index_put` shares with Paddle's."""

from ..core.bounds import WRAP
from ..core.indexing import indices_broadcast, mask_fits, updates_broadcast, within_rank
from ..core.rules import Rule
from ..core.shared_rules import same_dtype
from ..core.torch_style import flag_argument, index_or_mask, tuple_of_indices

# The rules of `index_put`, each with call text that breaks it.
PUT_RULES: dict[Rule[...], str] = {
    tuple_of_indices: "OP([10, 20], [1, 0], [1, 2])",
    index_or_mask: "OP([10, 20], ([0.5],), [1])",
    within_rank: "OP([10, 20], ([0], [1]), [1])",
    mask_fits: "OP([10, 20], ([True, False, True],), [1])",
    indices_broadcast: "OP([[10, 11], [20, 21]], ([0, 1], [0, 1, 0]), [1])",
    WRAP.rule: "OP([[10, 11], [20, 21]], ([0], [2]), [1])",
    same_dtype: "OP([10, 20], ([0],), [1.5])",
    updates_broadcast: "OP([10, 20], ([1, 0],), [1, 2, 3])",
    flag_argument: "OP([10, 20], ([0],), [1], accumulate=1)",
}
PUT_LEGEND = """
    x = [[10, 11], [20, 21], [30, 31], [40, 41]]
    OP(x, ([2, 0, 2],), [[1], [3], [6]], accumulate=False)
    OP(x, ([2, 0, 2],), [[1], [3], [6]], accumulate=True)
"""
PUT_DIAGRAM = "OP([[10, 11, 12, 13], [20, 21, 22, 23], [30, 31, 32, 33]], ([2, 0, 2], [1, 3, 1]), [3, 6, 4])"
PUT_COUNTERPART = """
    x = [10, 20, 30, 40, 50]
    OP(x, ([3, 1, 0, 1],), [2, 7, 5, 4], accumulate=False)
    OP(x, ([3, 1, 0, 1],), [2, 7, 5, 4], accumulate=True)
"""
