apiVersion: v2
name: playcall
description: Serves game-playing agents to remote games over gRPC.
type: application
version: 0.1.0
appVersion: 0.1.0
# Kubernetes 1.30 is the oldest version that enables the preStop sleep action by default.
kubeVersion: ">=1.30.0-0"
