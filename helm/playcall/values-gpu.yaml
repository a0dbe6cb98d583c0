# helm install playcall helm/playcall --values helm/playcall/values-gpu.yaml
# This needs NVIDIA's device plugin, and a driver for CUDA 13.
image:
  repository: playcall-gpu

server:
  # If CUDA does not work, the server fails. With auto, it would fall back to the CPU.
  device: cuda

resources:
  requests:
    cpu: "2"
    memory: 4Gi
  limits:
    memory: 8Gi
    nvidia.com/gpu: 1

# Loading a policy takes longer on CUDA, which searches for the fastest kernels.
startupSeconds: 300

# There may be no spare GPU, so an upgrade stops an old pod before it starts a new one.
rollingUpdate:
  maxSurge: 0
  maxUnavailable: 1

tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
