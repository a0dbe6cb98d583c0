"""Playcall beside its first release, Triton, a plain grpcio servicer and bare onnxruntime."""
