"""Playcall beside Triton, a plain grpcio servicer and bare onnxruntime."""
