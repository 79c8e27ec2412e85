apiVersion: v1
kind: Service
metadata:
  name: agon-coordinator
spec:
  selector: {app.kubernetes.io/component: coordinator}
  ports:
    - {name: grpc, port: 7700, targetPort: grpc}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agon-coordinator
spec:
  # Two would do no harm, but would lease each task twice.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: coordinator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: coordinator}
    spec:
      containers:
        - name: agon
          command: [agon-coordinator, "--listen=0.0.0.0:7700"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 2, memory: 2Gi}
          ports:
            - {name: grpc, containerPort: 7700}
