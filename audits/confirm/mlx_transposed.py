import mlx.core as mx

mx.set_default_device(mx.cpu)
index, updates = mx.array([0, 1]), mx.array([[1, 2], [3, 4]])
written = mx.zeros((1, 2, 2), mx.int32).at[0, :, index].add(updates)
# Reading at the same subscript should give the updates back.
print("expected:", updates.tolist())
print("got:", written[0, :, index].tolist())
