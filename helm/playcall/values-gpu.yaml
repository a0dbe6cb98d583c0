# helm install playcall helm/playcall --values helm/playcall/values-gpu.yaml
# Needs NVIDIA's device plugin, and a driver for CUDA 13.
image:
  repository: playcall-gpu

server:
  # Unlike auto, this fails rather than quietly use the CPU.
  device: cuda

resources:
  requests:
    cpu: "2"
    memory: 4Gi
  limits:
    memory: 8Gi
    nvidia.com/gpu: 1

# Warming a policy on CUDA searches for the fastest kernels.
startupSeconds: 300

# A spare GPU may not exist, so an old pod makes room first.
rollingUpdate:
  maxSurge: 0
  maxUnavailable: 1

tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
