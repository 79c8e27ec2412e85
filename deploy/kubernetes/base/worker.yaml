# A worker runs one task for each core of its limit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: agon
          command: [agon-self-play-worker]
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: agon-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: agon-worker}
  minReplicas: 1
  maxReplicas: 32
  metrics:
    # Workers with tasks use all their cores, and those without use none.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
