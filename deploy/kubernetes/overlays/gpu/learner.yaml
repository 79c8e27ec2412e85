apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-learner
spec:
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: agon
          # Without a working GPU it exits, and does not train slowly instead.
          command: [agon-learner, --device=cuda]
          resources:
            requests: {memory: 8Gi, nvidia.com/gpu: 1}
            limits: {memory: 16Gi, nvidia.com/gpu: 1}
