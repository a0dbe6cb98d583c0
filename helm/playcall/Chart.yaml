apiVersion: v2
name: playcall
description: Serves game-playing agents to remote games over gRPC.
type: application
version: 0.1.0
appVersion: 0.1.0
# The first release with the preStop sleep action on by default.
kubeVersion: ">=1.30.0-0"
