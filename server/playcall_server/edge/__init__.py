"""Where gRPC and protobuf meet the core."""
