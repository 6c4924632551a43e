import mlx.core as mx

mx.set_default_device(mx.cpu)
x, index = mx.array([[1, 2]]), mx.array([0])
print("expected:", (x + x).tolist())
try:
    print("got:", x.at[index, :, None].add(x[index, :, None]).tolist())
except ValueError as error:
    print("got:", error)
