import contextlib
import functools
import gc
import inspect
import json
import socket
import sys
import threading
import tracemalloc
import zlib

import numpy as np
import pytest
import torch
from torch.testing._internal.two_tensor import TwoTensor

import scatter_ref as sr
from conformance.adapters import torch as adapter
from scatter_ref.catalog import FRAMEWORKS, scatters
from scatter_ref.catalog.samples import sample
from scatter_ref.explanation import Explanation
from scatter_ref.watching import examining
from scatter_ref.watching.torch import HARMLESS
from tests.watching.reports import summary

TWICE = torch.tensor([2, 0, 2])


def kinds(seen):
    return [finding.kind for finding in seen.findings]


def is_taken(call):
    """An older PyTorch refuses some calls that the reference takes, such as those with an int32 index."""
    with contextlib.suppress(RuntimeError):
        return adapter.run(call) is not None


@pytest.mark.parametrize("op", [op.name for op in scatters("torch") if op.name[6:] not in HARMLESS])
@pytest.mark.filterwarnings("ignore")
def test_random_calls_of_each_op_are_seen_with_the_findings_of_their_explanations(op):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    count = 0
    for _ in range(10):
        call = sample(op, rng)
        if torch.__version__.partition("+")[0] not in FRAMEWORKS["torch"].checked and not is_taken(call):
            continue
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
    monkeypatch.setattr(examining, "findings_before", lambda *_: 1 / 0)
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


def test_a_compiled_function_is_named_only_by_a_watch_in_which_it_runs():
    double = torch.compile(lambda x: x * 2, backend="eager")
    double(TWICE)
    with sr.watch() as idle:
        torch.compiler.disable(torch.neg)(TWICE)
    with sr.watch() as seen:
        double(TWICE)
    assert not idle.unseen
    assert [unseen.where.split(":")[0].endswith("test_torch.py") for unseen in seen.unseen] == [True]


def test_numpy_code_is_compiled_as_it_is_unwatched(as_unwatched):
    script = """
        import numpy as np, torch
        def put(x, i):
            x[i] = 7
            return x
        @torch.compiler.disable(recursive=False)
        def uncompiled(x, i):
            x[i] += 1
            np.add.at(x, i, 1)
            return x * 2
        i = np.array([0, 2])
        print(torch.compile(put, backend="eager", fullgraph=True)(np.zeros(3), i))
        print(torch.compile(lambda x: uncompiled(x, i), backend="eager")(np.zeros(3)))
        print(torch._dynamo.utils.counters["frames"])
    """
    report = as_unwatched("script.py", script=script)
    assert [site["line"] for site in report["sites"] if site["op"].startswith("numpy")] == [7, 8]


def test_a_worker_and_a_compiled_function_fail_strict_and_say_how_to_see_them(watched):
    job = """
        import sys, torch
        def count(index):
            x = torch.zeros(3)
            x[index] += 1
            return x
        loader = torch.utils.data.DataLoader([0, 0], 2, num_workers=int(sys.argv[1]))
        print(torch.compile(count, backend="aot_eager", fullgraph=True)(*loader))
    """
    done, report = watched("--strict", "job.py", "1", job=job)
    assert done.returncode == 1 and "set num_workers=0" in done.stderr and "add --eager" in done.stderr
    done, report = watched("--eager", "job.py", "0")
    assert (summary(report), report["unseen"]) == (
        [("job.py", 4, "torch.setitem_iadd", ["lost-updates"])],
        [],
    )


def test_each_rank_of_torchrun_writes_its_own_report(python, watched, tmp_path):
    job = "import numpy, os; numpy.zeros(2)[[0, int(os.environ['RANK'])]] += 1"
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        torchrun += ["--master-port", str(free.getsockname()[1])]
    done, _ = watched("--strict", *torchrun, "job.py", job=job)
    assert done.returncode == 1 and "-m scatter_ref run SCRIPT" in done.stderr
    python(*torchrun, "-m", "scatter_ref", "run", "--json", "each.json", "job.py")
    reports = [json.loads((tmp_path / f"each.rank{rank}.json").read_text()) for rank in (0, 1)]
    assert [summary(report)[0][3] for report in reports] == [["lost-updates"], []]


class Logged(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        return super().__torch_function__(function, types, args, kwargs)


@pytest.mark.parametrize("wrap", [lambda x: TwoTensor(x, x.clone()), lambda x: x.as_subclass(Logged)])
def test_subclasses_are_examined_at_the_users_line(wrap):
    x, steps = wrap(torch.zeros(3)), wrap(torch.arange(4.0))
    with sr.watch() as seen:
        line = inspect.currentframe().f_lineno + 1
        x[TWICE] += steps[1:]
    (site,) = seen.sites
    assert (site.line, kinds(seen), seen.unseen) == (line, ["lost-updates"], [])
    assert site.example.plan.updates.array.tolist() == [1, 2, 3]


def test_an_augmented_assignment_inside_a_transform_is_examined():
    def count(row):
        row = row.clone()
        row[TWICE] += row
        return row.sum()

    with sr.watch() as seen:
        torch.func.grad(count)(torch.ones(3))
    assert (kinds(seen), seen.unseen) == (["lost-updates"], [])


@pytest.mark.parametrize("dtype", [torch.float32, torch.int16, torch.uint8])
def test_subtracting_unsigned_values_is_no_wrong_result(dtype):
    x = torch.full((3,), 250, dtype=dtype)
    with sr.watch() as seen:
        x[TWICE[:2]] -= torch.tensor([1, 200], dtype=torch.uint8)
    assert (seen.findings, seen.unseen) == ([], [])
    assert seen.sites[0].example.result.tolist() == x.tolist() == [50, 250, 249]


@pytest.mark.filterwarnings("ignore")
def test_a_bad_index_is_explained_where_the_device_fails_only_afterwards(monkeypatch):
    def lost(tensor):
        raise RuntimeError("device-side assert")

    def asynchronous(x, *_):
        monkeypatch.setattr(torch.Tensor, "cpu", lost)
        monkeypatch.setattr("scatter_ref.watching.keeping.private_copy", lost)
        return x

    monkeypatch.setattr("scatter_ref.watching.torch._is_on_cuda", lambda tensor: True)
    with torch.library._scoped_library("aten", "IMPL") as library, sr.watch() as seen:
        library.impl("index_add", asynchronous, "CPU")
        torch.zeros(2).index_add(0, TWICE, torch.ones(3))
    assert (kinds(seen), seen.unseen) == (["refused"], [])
    assert "index[0] is 2" in seen.findings[0].sentence and "device-side assert" in seen.findings[0].sentence


def test_a_scatter_that_the_program_makes_in_a_backward_pass_has_every_finding():
    class Counting(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            return x * 1

        @staticmethod
        def backward(context, gradient):
            torch.zeros(1, dtype=torch.int8).index_add_(
                0, torch.tensor([0, 0]), torch.tensor([99, 99]).char()
            )
            return gradient

    with sr.watch() as seen:
        Counting.apply(torch.ones(1, requires_grad=True)).backward()
    assert [finding.kind for finding in seen.findings] == ["overflow"]


@pytest.mark.parametrize("runner", ["AOTIModelPackageLoader", "AOTIModelContainerRunnerCpu"])
def test_a_model_in_a_shared_library_is_named(runner):
    # To build a real one takes a minute, so this is a call that the runner refuses.
    with sr.watch() as seen, pytest.raises(TypeError):
        getattr(torch._C._aoti, runner).run(None, [])
    assert "AOTInductor" in seen.unseen[0].what


@pytest.mark.parametrize(
    "line", ["x.scatter(0, index[:1], x)", "x[index] = x[index] + 1", "x[index].add_(1)"]
)
def test_code_without_source_is_not_called_clean(line):
    for _ in range(2):
        with sr.watch() as seen:
            exec(line, {"x": torch.zeros(2), "index": torch.tensor([0, 0])})
        assert ["run the code from a file" in item.what for item in seen.unseen] == [True]
