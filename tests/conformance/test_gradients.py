import pytest

from conformance import gradients


@pytest.mark.parametrize("call", gradients.CALLS)
def test_recorded_gradient_follows_a_known_rule(call):
    assert gradients.verdict(call, gradients.recorded()[call]["gradients"]) is not None


def test_the_two_rules_differ_only_for_the_overwritten_update():
    call = "torch.scatter(x, 0, i, u)"
    assert gradients.reference(call, reward_losers=False) == [[0, 6, 0, 8], [0, 5, 7]]
    assert gradients.reference(call, reward_losers=True) == [[0, 6, 0, 8], [7, 5, 7]]
