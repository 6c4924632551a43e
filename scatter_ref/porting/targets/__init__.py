"""One writer for each framework that code is generated for. None imports its framework."""

from ..writer import Writer
from .jax import JaxWriter
from .numpy import NumpyWriter
from .onnx import OnnxWriter
from .paddle import PaddleWriter
from .tf import TfWriter
from .torch import TorchWriter

_WRITERS = (TorchWriter, PaddleWriter, TfWriter, OnnxWriter, JaxWriter, NumpyWriter)
WRITERS: dict[str, type[Writer]] = {writer.framework.name: writer for writer in _WRITERS}
