import functools
import gc
import weakref

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2
from tensorflow.python.ops import gen_array_ops

import scatter_ref as sr
from conformance.adapters.tf import run
from scatter_ref.catalog import scatters
from scatter_ref.watching.tf import _raw_hook, eagerly
from tests.watching.sampled import Counted, check_random_calls, report_of, summary


@pytest.mark.parametrize("op", scatters("tf"), ids=lambda op: op.name)
def test_random_calls(op):
    check_random_calls(op, run)


def test_a_script_that_imports_tensorflow_is_watched(tmp_path):
    program = "import tensorflow as tf\ntf.compat.v1.scatter_update(tf.Variable([0]), [0, 0], [1, 2])"
    assert "order-dependent" in report_of(program, tmp_path)


def test_autograph_does_not_try_to_convert_a_hook(monkeypatch):
    monkeypatch.setenv("AUTOGRAPH_STRICT_CONVERSION", "1")
    with sr.watch() as seen:
        result = tf.function(tf.scatter_nd)(tf.constant([[0], [0]]), tf.constant([1, 2]), [2])
    assert result.numpy().tolist() == [3, 0]
    assert len(seen.unseen) == 1 and "tf.function" in str(seen.unseen[0])


def test_what_autograph_makes_of_a_hooked_function_is_watched(monkeypatch):
    monkeypatch.setenv("AUTOGRAPH_STRICT_CONVERSION", "1")
    variable = tf.Variable([0, 0])
    with sr.watch() as seen:
        result = tf.autograph.to_graph(tf.tensor_scatter_nd_update)([0, 0], [[0], [0]], [1, 2])
        tf.function(variable.scatter_nd_add)([[1], [1]], [1, 2])
        with pytest.raises(ValueError, match="Dimensions"):
            tf.function(tf.scatter_nd)([[0], [0]], [1, 2, 3], [2])
    assert result.numpy().tolist() == [2, 0] and variable.numpy().tolist() == [0, 3]
    assert [finding.kind for finding in seen.findings] == ["order-dependent"]


def test_variables_and_refusals():
    def state():
        return tf.scatter_nd.__code__, tf.compat.v1.scatter_add.__code__, type(variable).scatter_add

    variable = tf.Variable([0, 0, 0])
    before = state()
    with sr.watch() as seen:
        variable.scatter_update(tf.IndexedSlices(tf.constant([1, 2]), tf.constant([2, 2])))
        variable.scatter_nd_add([[0], [0]], [1, 2], "a_name")
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.scatter_nd([[5]], [1], [2])
        assert all(old is not new for old, new in zip(before, state(), strict=True))
    assert variable.numpy().tolist() == [3, 0, 2]
    assert summary(seen) == [
        ("tf.scatter_update", "order-dependent"),
        ("tf.tensor_scatter_nd_add",),
        ("tf.scatter_nd", "refused"),
    ]
    assert {site.file for site in seen.sites} == {__file__} and not seen.unseen
    assert "InvalidArgumentError" in seen.findings[1].sentence and "On a GPU" in seen.findings[1].sentence
    assert state() == before


def test_v1_and_raw_ops_are_examined_or_named():
    variable, twice = tf.Variable([0, 0]), [[1], [1]]
    with sr.watch() as seen:
        tf.compat.v1.scatter_update(variable, [1, 1], [1, 2])
        tf.compat.v1.scatter_nd_update(ref=variable, indices=twice, updates=[1, 2], use_locking=True)
        tf.raw_ops.TensorScatterUpdate(tensor=[0, 0], indices=twice, updates=[1, 2])
        tf.compat.v1.raw_ops.ScatterNd(indices=twice, updates=[1, 2], shape=[2])
        tf.raw_ops.UnsortedSegmentSum(data=[1, 2], segment_ids=[-1, 0], num_segments=1)
        tf.raw_ops.ResourceScatterAdd(resource=variable.handle, indices=[0], updates=[1])
    assert summary(seen) == [
        ("tf.scatter_update", "order-dependent"),
        ("tf.tensor_scatter_nd_update", "order-dependent"),
        ("tf.tensor_scatter_nd_update", "order-dependent"),
        ("tf.scatter_nd",),
        ("tf.math.unsorted_segment_sum",),
    ]
    assert [note.kind for note in seen.notes if note.kind != "nondeterministic"] == ["dropped"]
    assert ["ResourceScatterAdd" in item.what for item in seen.unseen] == [True]


def test_a_function_that_the_program_took_hold_of_before_the_watch_is_seen():
    held = functools.partial(tf.tensor_scatter_nd_update, [0, 0], [[1], [1]])
    with sr.watch() as seen:
        tf.nest.map_structure(held, tf.constant([1, 2]))
        with tf.GradientTape() as tape:
            picked = tf.gather_nd(weight := tf.Variable([[1.0]]) * 1, [[0, 0], [0, 0]])
        assert tape.gradient(picked, weight).numpy().tolist() == [[2]]
    assert summary(seen) == [("tf.tensor_scatter_nd_update", "order-dependent")] and not seen.unseen


def test_a_dispatch_can_be_registered_and_outlives_the_watch():
    class Boxed(tf.experimental.ExtensionType):
        values: tf.Tensor

    with sr.watch() as seen:

        @tf.experimental.dispatch_for_api(tf.math.unsorted_segment_sum, {"data": Boxed})
        def boxed(data, segment_ids, num_segments, name=None):
            return Boxed(tf.math.unsorted_segment_sum(data.values, segment_ids, num_segments))

        assert tf.math.unsorted_segment_sum(Boxed([1, 2]), [0, 0], 1) == Boxed([3])
    assert "a scatter of a Boxed" in seen.unseen[0].what
    assert tf.math.unsorted_segment_sum(Boxed([1, 2]), [0, 0], 1) == Boxed([3])
    tf.experimental.unregister_dispatch_for(boxed)


def test_only_a_graph_that_scatters_is_named_and_eagerly_it_is_examined(tmp_path):
    def put(x):
        return tf.tensor_scatter_nd_update(x, [[0], [0]], x)

    @tf.function
    def gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.reduce_mean(tf.gather_nd(x, [[0], [0]]))
        return tape.gradient(y, x)

    x, module = tf.constant([1.0, 2.0]), tf.Module()
    module.branch = tf.function(lambda x: tf.cond(x[0] > 0, lambda: put(x), lambda: x))
    module.branch(x)
    tf.saved_model.save(module, str(tmp_path))
    with sr.watch() as seen:
        gradient(x)
        tf.function(lambda: module.branch(put(x))).get_concrete_function()
    assert not seen.unseen
    for function in (module.branch, tf.function(put), tf.saved_model.load(str(tmp_path)).branch):
        with sr.watch() as seen:
            assert function(x).numpy().tolist() == [2, 2]
        assert ["scatter-ref run --eager" in item.what for item in seen.unseen] == [True]
    with sr.watch() as seen, eagerly():
        module.branch(x)
    assert summary(seen) == [("tf.tensor_scatter_nd_update", "order-dependent")] and not seen.unseen
    assert not tf.config.functions_run_eagerly()


def spread(x):
    return tf.scatter_nd([[0]], [x], [1])


DRAWS = {
    "list": lambda dataset, iterator: list(dataset),
    "next": lambda dataset, iterator: next(iterator),
    "optional": lambda dataset, iterator: iterator.get_next_as_optional(),
    "single": lambda dataset, iterator: dataset.take(1).get_single_element(),
    "reduce": lambda dataset, iterator: dataset.reduce(0, lambda count, _: count + 1),
    "in a graph": tf.function(lambda dataset, iterator: next(iterator)),
}


@pytest.mark.parametrize("name", DRAWS)
def test_a_dataset_that_was_made_before_the_watch_is_named_if_it_scatters(name):
    def branch(x):
        return tf.cond(x > 0, lambda: tf.function(spread)(x), lambda: x[None])

    for function in (spread, branch, lambda x: x[None]):
        dataset = tf.data.Dataset.range(3).map(function).prefetch(1)
        iterator = iter(dataset)
        gc.collect()
        DRAWS[name](dataset, iterator)
        with sr.watch() as seen:
            DRAWS[name](dataset, iterator)
        assert ["dataset" in item.what for item in seen.unseen] == [True] * (function in (spread, branch))


def test_a_dataset_is_examined_in_debug_mode(tmp_path):
    program = """if True:
        import tensorflow as tf
        tf.data.experimental.enable_debug_mode()
        list(tf.data.Dataset.range(2).map(lambda x: tf.tensor_scatter_nd_update([x], [[0], [0]], [x, x + 1])))
    """
    assert "1 finding in 2 calls at 1 site." in report_of(program, tmp_path)


def test_a_session_is_named_once_its_graph_scatters():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        with sr.watch() as seen:
            session.run(tf.constant(1))
        assert not seen.unseen
        result = spread(1)
        options = config_pb2.CallableOptions(fetch=[result.name])
        for fetch in (lambda: session.run(result), session._make_callable_from_options(options)):
            with sr.watch() as seen:
                fetch()
            assert "session" in seen.unseen[0].what


def test_no_value_is_kept_or_read_again():
    unwatched, watched = Counted(), Counted()
    tf.scatter_nd([[0], [1]], unwatched, [2])
    gc.disable()
    try:
        with sr.watch():
            tf.scatter_nd([[0], [1]], watched, [2])
            values = [tf.Variable([1, 2]), np.int32([1, 2])]
            values[0].scatter_nd_sub([[0], [1]], values[1])
            values = list(map(weakref.ref, values))
            assert values[0]() is values[1]() is None
    finally:
        gc.enable()
    assert watched.reads == unwatched.reads


READS = [
    lambda x, i: tf.gather(x, i),
    lambda x, i: tf.compat.v1.gather(tf.transpose(x), i, None, "a_name", 1),
    lambda x, i: tf.gather_nd(x, i[:, None]),
    lambda x, i: tf.compat.v1.gather_nd(x, i[:, None]),
    lambda x, i: tf.nn.embedding_lookup(tf.Variable(x), i),
    lambda x, i: tf.Variable(x).sparse_read(i),
    lambda x, i: tf.keras.layers.Embedding(4, 2)(i),
]


@pytest.mark.parametrize("has_gpu", [False, True])
@pytest.mark.parametrize("read", READS)
def test_a_read_has_a_site_only_if_it_fails(read, has_gpu, monkeypatch):
    monkeypatch.setattr("scatter_ref.watching.tf.has_gpu", lambda: has_gpu)
    x = tf.ones([4, 2])
    with sr.watch() as seen:
        read(x, tf.constant([3, 0]))
        assert not seen.sites
        with pytest.raises(tf.errors.InvalidArgumentError):
            read(x, tf.constant([3, 4]))
    assert [finding.kind for finding in seen.findings] == ["refused"] and not seen.unseen
    assert (seen.sites[0].caller or seen.sites[0]).line == read.__code__.co_firstlineno
    assert " is 4" in seen.findings[0].sentence and seen.sites[0].calls == 1


def test_a_bad_read_is_found_on_a_gpu_which_raises_no_error(monkeypatch):
    monkeypatch.setattr("scatter_ref.watching.tf.has_gpu", lambda: True)
    monkeypatch.setattr(gen_array_ops, "gather_v2", lambda *_, **__: tf.zeros(1))
    with sr.watch() as seen:
        tf.gather(tf.ones(4), tf.constant([4]))
    assert summary(seen) == [("tf.gather", "refused")] and "raised no error" in seen.findings[0].sentence


def test_a_graph_that_reads_is_named_only_if_a_bad_index_would_raise_no_error():
    checked, compiled = (tf.function(lambda x, i: tf.gather(x, i), jit_compile=xla) for xla in (False, True))
    for read in (checked, compiled, tf.function(lambda x, i: compiled(x, i))):
        with sr.watch() as seen:
            read(tf.ones(4), tf.constant([3 if read is checked else 4]))
        assert ["gathers" in item.what for item in seen.unseen] == [True] * (read is not checked)


@pytest.mark.parametrize("xla", [False, True])
def test_a_session_is_named_where_its_gathers_go_unchecked(xla):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        read = tf.function(lambda x, i: tf.gather(x, i), jit_compile=xla)(tf.ones(4), tf.constant([3]))
        with sr.watch() as seen:
            session.run(read)
    assert ["gathers" in item.what for item in seen.unseen] == [True] * xla


def test_a_discarded_result_is_found_and_a_variable_needs_none():
    x, state = tf.zeros(2), tf.Variable([0.0, 0.0])
    with sr.watch() as seen:
        tf.tensor_scatter_nd_add(x, [[0]], [1.0])
        state.scatter_nd_add([[0]], [1.0])
        tf.compat.v1.scatter_nd_add(state, [[0]], [1.0])
        state.scatter_add(tf.IndexedSlices([1.0], [0]))
    assert [list(site.calls_with) for site in seen.sites] == [["no-effect"], [], [], []]


WRITES = [
    lambda state, new: state.scatter_nd_update([[2], [0]], new),
    lambda state, new: state.scatter_add(tf.IndexedSlices(new, [2, 0])),
    lambda state, new: state.scatter_mul(tf.IndexedSlices(new, [2, 0])),
    lambda state, new: tf.compat.v1.scatter_max(state, [2, 0], new),
]


@pytest.mark.parametrize("trainable", [False, True])
@pytest.mark.parametrize("write", WRITES)
def test_a_gradient_that_a_variable_cuts_is_found_and_the_fix_restores_it(write, trainable):
    weight, state = tf.Variable([2.0, 3.0]), tf.Variable([1.0] * 3, trainable=trainable)
    with sr.watch() as seen, tf.GradientTape() as tape:
        write(state, weight * 2)
        loss = tf.reduce_sum(state)
    assert tape.gradient(loss, weight) is None
    assert [finding.kind for finding in seen.findings] == ["gradient"] and not seen.unseen
    assert seen.sites[0].line == write.__code__.co_firstlineno
    state.assign([1.0] * 3)
    with tf.GradientTape() as tape:
        names = {"tf": tf, "state": state, "new": weight * 2}
        exec(seen.findings[0].mend.partition(": ")[2], names)
    assert tape.gradient(names["updated"], weight).numpy().tolist() == [2, 2]
    assert names["updated"].numpy().tolist() == write(state, weight * 2).numpy().tolist()


def test_a_write_that_cuts_no_gradient_is_no_finding():
    weight, bank = tf.Variable([2.0, 3.0]), tf.Variable([1.0] * 3)
    with sr.watch() as seen:
        for _ in range(2):
            with tf.GradientTape() as tape:
                bank.scatter_nd_update([[1]], tf.stop_gradient(weight[:1] * 2))
                loss = tf.reduce_sum(weight * bank[:2])
                bank.scatter_nd_update([[2], [0]], weight * 2)
            assert tape.gradient(loss, weight) is not None and bank[0] == 6
    assert len(seen.sites) == 2 and not seen.findings and not seen.unseen


def test_only_the_scatters_into_a_variable_lack_a_gradient():
    from tensorflow.python.framework.ops import _gradient_registry

    names = [name for name in dir(tf.raw_ops) if _raw_hook(name)]
    assert len(names) == 10 and all(map(_gradient_registry.lookup, names))
