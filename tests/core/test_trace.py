"""What a trace says of one element or cell agrees with a plain list of every element."""

import zlib

import numpy as np
import pytest

from scatter_ref.catalog import OPS
from scatter_ref.catalog.samples import sample
from scatter_ref.core import rows
from scatter_ref.explanation import Explanation


@pytest.mark.parametrize("op", OPS)
def test_single_answers_agree_with_the_whole(op, monkeypatch):
    rng = np.random.default_rng(zlib.crc32(op.encode()))
    for n in range(6):
        call = sample(op, rng, edges=n % 2)
        whole = Explanation(call)
        trace, plan, shape = whole.trace, whole.plan, whole.plan.address.shape
        everything, grouped = np.arange(plan.address.size), trace.grouped
        assert grouped.destination_of(everything).tolist() == trace.destinations.tolist()
        loads = np.broadcast_to(grouped.load_map(), plan.address.target_shape)
        assert loads.ravel().tolist() == trace.counts.tolist()
        for flat in range(plan.target.size):
            assert grouped.elements_at(flat).tolist() == np.flatnonzero(trace.destinations == flat).tolist()
            assert grouped.load_at(flat) == trace.counts[flat]
        cells = rng.permutation(plan.target.size)[: n + 1]
        elements, places = grouped.arriving(cells)
        for place, flat in enumerate(cells):
            assert elements[places == place].tolist() == np.flatnonzero(trace.destinations == flat).tolist()
        for number in range(trace.write_count):
            assert np.all(trace.write_of(trace.write(number).elements) == number)
        if plan.is_gather or not plan.address.size:
            continue
        sources = np.broadcast_to(plan.updates.cells(shape), shape).ravel()
        readers = np.full(plan.updates.array.size, -1)
        readers[sources] = everything
        assert trace.source_of(everything).tolist() == sources.tolist()
        assert [trace.reader_of(cell) for cell in range(readers.size)] == readers.tolist()
        assert trace.unread.tolist() == np.flatnonzero(readers < 0).tolist()
        assert trace.value_of(everything).tobytes() == trace.values.tobytes()
        assert [
            bool(trace.cell(flat).others) for flat in range(plan.target.size)
        ] == trace.unpromised.tolist()
        counts = [(finding.kind, finding.count) for finding in whole.findings]
        with monkeypatch.context() as patch:
            patch.setattr(rows, "BATCH", 1)
            in_blocks = Explanation(call)
            assert in_blocks.trace.unpromised.tolist() == trace.unpromised.tolist()
            assert [(finding.kind, finding.count) for finding in in_blocks.findings] == counts
