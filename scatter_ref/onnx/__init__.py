"""The scatter ops of onnx."""
