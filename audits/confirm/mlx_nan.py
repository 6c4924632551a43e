import mlx.core as mx

mx.set_default_device(mx.cpu)
x, index, y = mx.array([mx.nan]), mx.array([0]), mx.array([1.0])
print("expected:", mx.maximum(x[index], y).tolist())
print("got:", x.at[index].maximum(y).tolist())
