import functools
import gc
import inspect
import sys
import threading
import tracemalloc
import zlib

import numpy as np
import pytest
import torch

import scatter_ref as sr
from conformance.adapters import torch as adapter
from scatter_ref.explanation import Explanation
from scatter_ref.samples import sample
from scatter_ref.watching import examining
from scatter_ref.watching.patching import scatters
from scatter_ref.watching.torch import HARMLESS

TWICE = torch.tensor([2, 0, 2])


def kinds(seen):
    return [finding.kind for finding in seen.findings]


@pytest.mark.parametrize("op", [op.name for op in scatters("torch") if op.name[6:] not in HARMLESS])
@pytest.mark.filterwarnings("ignore")
def test_random_calls_of_each_op_are_seen_with_the_findings_of_their_explanations(op):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    count = 0
    for _ in range(10):
        call = sample(op, rng)
        expected = Explanation(call)
        with sr.watch() as seen:
            adapter.run(call)
        assert not seen.unseen
        if seen.sites:
            count += 1
            assert kinds(seen) == [finding.kind for finding in expected.findings], call
    assert count


def test_a_site_has_its_line_its_count_and_the_first_call_with_a_finding():
    x = torch.zeros(3)
    with sr.watch() as seen:
        for step in range(9):
            index = TWICE if step in (6, 7) else torch.arange(3)
            line = inspect.currentframe().f_lineno + 1
            x.scatter_(0, index, torch.arange(3.0) + step)
    (site,) = seen.sites
    assert (site.file, site.line, site.op, site.calls) == (__file__, line, "torch.scatter_", 9)
    assert site.example.plan.target.array.tolist() == [5, 6, 7]
    assert site.example.result.tolist() == [7, 6, 8]
    assert kinds(seen) == ["order-dependent"]
    assert f"test_torch.py:{line}: torch.scatter_, in 2 of 9 calls" in str(seen)
    assert f"test_torch.py:{line}: order-dependent: Position 2 is written twice" in repr(seen.findings)


def test_an_augmented_assignment_loses_updates_even_if_they_are_equal():
    x, steps = torch.zeros(2, 3), torch.tensor([0.1, 0.2, 0.3])
    with sr.watch() as seen:
        x[:, TWICE] += 1
        x[0, TWICE] -= steps
        x[:, TWICE] = 5
        x[:, 1:] += 1
    assert [site.op for site in seen.sites] == ["torch.setitem_iadd", "torch.setitem_iadd", "torch.setitem"]
    assert kinds(seen) == ["lost-updates", "lost-updates"]
    assert seen.sites[1].example.plan.updates.array.tolist() == (-steps).tolist()


@pytest.mark.parametrize(
    "index", [np.s_[:, TWICE], np.s_[TWICE, :, TWICE], np.s_[:, TWICE < 2, :, TWICE[:1]]]
)
def test_the_backward_pass_of_indexing_is_seen(index):
    x = torch.rand(3, 3, 3, 3, requires_grad=True)
    with sr.watch() as seen:
        (x[index] ** 2).sum().backward()
    (site,) = seen.sites
    assert (site.within, seen.findings, seen.unseen) == ("IndexBackward0", [], [])
    np.testing.assert_allclose(site.example.result, x.grad, rtol=1e-6)


def test_embedding_gradients_are_seen_and_stall_in_bfloat16():
    table = torch.nn.Embedding(4, 2, padding_idx=0, dtype=torch.bfloat16)
    with sr.watch() as seen:
        table(torch.tensor([[0, 3]] * 512)).sum().backward()
    assert seen.sites[0].example.result.tolist() == table.weight.grad.tolist()
    assert kinds(seen) == ["rounding"]
    assert "is 256 after 512 updates in bfloat16, but the exact sum is 512" in seen.findings[0].sentence


def train():
    torch.manual_seed(0)
    table, edges = torch.nn.Embedding(50, 8), torch.randint(40, (2, 600))
    x = torch.nn.functional.dropout(table(torch.randint(50, (40,))))
    x = torch.zeros_like(x).scatter_add_(0, edges[1, :, None].expand(-1, 8), x[edges[0]])
    top = x.topk(2)
    mask = torch.zeros_like(x).scatter(1, top.indices, 1.0) + torch.nn.functional.one_hot(x.argmax(1), 8)
    ((x * mask).sum() + top.values.sum()).backward()
    return x.detach(), table.weight.grad, torch.get_rng_state()


def test_ordinary_code_is_clean_and_gives_the_same_bits():
    with sr.watch(check_all=True) as seen:
        watched = train()
    assert all(map(torch.equal, watched, train()))
    assert len(seen.sites) == 6
    assert (seen.findings, seen.unseen) == ([], [])


def test_a_refusal_is_explained_beside_the_same_exception():
    def fail():
        with pytest.raises(RuntimeError) as caught:
            torch.zeros(2).scatter(0, TWICE, torch.ones(3))
        return str(caught.value)

    with sr.watch() as seen:
        message = fail()
    assert message == fail()
    assert seen.sites[0].example.error.rule == "index-in-range"
    assert "index[0] is 2" in seen.findings[0].sentence and message in seen.findings[0].sentence


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("check_all", "calls"), [(False, 1), (True, 4)])
def test_a_wrong_kernel_is_caught_on_the_first_calls_or_on_all(check_all, calls):
    steps = iter(range(6))

    def broken(x, dim, index, source, alpha=1):
        return x + torch.tensor([1.0, 0, 2 if next(steps) < 2 else 1])

    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("index_add", broken, "CPU")
        with sr.watch(check_all=check_all) as seen:
            for _ in range(6):
                torch.zeros(3).index_add(0, TWICE, torch.ones(3))
    assert seen.sites[0].calls_with == {"wrong-result": calls}
    assert "out[2]" in seen.findings[0].sentence


def test_other_threads_transforms_and_inference_mode_are_seen():
    def put(row):
        return row.scatter(0, TWICE, row)

    x = torch.rand(2, 3)
    with sr.watch() as seen:
        thread = threading.Thread(target=put, args=(x[0],))
        thread.start()
        thread.join()
        torch.vmap(put)(x)
        torch.func.grad(lambda row: put(row).sum())(x[0])
        with torch.inference_mode():
            put(x[0])
    assert (seen.sites[0].calls_with, seen.unseen) == ({"order-dependent": 4}, [])


def test_watches_nest_and_leave_nothing_behind():
    before = dict(vars(torch.Tensor)), torch._C._dispatch_dump("aten::scatter_add")
    x = torch.zeros(3)
    with sr.watch() as outer:
        with pytest.raises(KeyError), sr.watch() as inner:
            x.index_add_(0, TWICE, torch.ones(3))
            raise KeyError
        x.index_fill_(0, TWICE, 1)
    x.index_fill_(0, TWICE, 1)
    assert (len(inner.sites), len(outer.sites)) == (1, 2)
    assert before == (dict(vars(torch.Tensor)), torch._C._dispatch_dump("aten::scatter_add"))
    assert x.resize_(1000).numel() == 1000


def test_a_fault_of_ours_is_reported_and_stops_nothing(monkeypatch):
    monkeypatch.setattr(examining, "index_findings", lambda _: 1 / 0)
    with sr.watch() as seen:
        assert torch.zeros(3).index_fill(0, TWICE, 1).tolist() == [1, 0, 1]
    assert "scatter-ref itself failed: ZeroDivisionError" in str(seen)


def test_an_unknown_scatter_and_a_compiled_graph_are_named():
    def step(x):
        x[TWICE] += 1
        torch._dynamo.graph_break()
        return torch.compiler.disable(functools.partial(x.index_fill, 0, TWICE))(7)

    with sr.watch() as seen:
        torch.nn.EmbeddingBag(3, 2)(TWICE[None]).sum().backward()
        assert torch.compile(step, backend="eager")(torch.ones(3)).tolist() == [7, 1, 7]
    torch._dynamo.utils.counters.clear()
    assert ["embedding_bag" in seen.unseen[0].what, "torch.compile" in seen.unseen[1].what] == [True, True]
    assert "not everything was seen" in str(seen)


def test_memory_stays_flat():
    x = torch.zeros(3, 100)

    def held_after(steps):
        for _ in range(steps):
            x[TWICE] += 1
        gc.collect()
        sys._clear_type_cache()
        return tracemalloc.get_traced_memory()[0]

    with sr.watch():
        held_after(10)
        tracemalloc.start()
        early, late = held_after(20), held_after(300)
        tracemalloc.stop()
    assert late - early < 4000
