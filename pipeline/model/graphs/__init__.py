"""Builds the ONNX graphs that follow the encoder. Training and prediction run the same ones."""
