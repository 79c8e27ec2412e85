apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-learner
spec:
  replicas: 1
  # The old pod must give up its GPU before the new one can start.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: learner}
  template:
    metadata:
      labels: {app.kubernetes.io/component: learner}
    spec:
      containers:
        - name: agon
          command: [agon-learner]
          resources:
            requests: {cpu: 2, memory: 2Gi}
            limits: {cpu: 4, memory: 8Gi}
---
# Each learner trains one seed at a time. Scale this up for runs with many seeds.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-learner-cpu
spec:
  replicas: 0
  selector:
    matchLabels: {app.kubernetes.io/component: learner-cpu}
  template:
    metadata:
      labels: {app.kubernetes.io/component: learner-cpu}
    spec:
      containers:
        - name: agon
          command: [agon-learner, --device=cpu]
          resources:
            requests: {cpu: 1, memory: 1Gi}
            limits: {cpu: 2, memory: 4Gi}
