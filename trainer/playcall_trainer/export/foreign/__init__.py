"""From an ONNX model that another tool exported to a policy file, checked before it appears."""
