"""Converts an ONNX model that another tool exported to a policy file, after checking that the two agree."""
