# Each core searches for one task, and they all share the pod's GPU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-worker
spec:
  # An old pod must give up its GPU before a new one can start.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: agon
          # Without a working GPU it exits, and does not play slowly instead.
          command: [agon-self-play-worker, --device=cuda]
          resources:
            requests: {cpu: 8, memory: 8Gi, nvidia.com/gpu: 1}
            limits: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 1}
