apiVersion: v1
kind: Service
metadata:
  name: agon-store
spec:
  selector: {app.kubernetes.io/component: store}
  ports:
    - {name: grpc, port: 7701, targetPort: grpc}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: agon-store
spec:
  # A run lives in one store, so there must be only one.
  replicas: 1
  serviceName: agon-store
  selector:
    matchLabels: {app.kubernetes.io/component: store}
  template:
    metadata:
      labels: {app.kubernetes.io/component: store}
    spec:
      containers:
        - name: agon
          command: [agon-replay-store, "--listen=0.0.0.0:7701", --memory-mb=1024]
          resources:
            requests: {cpu: 1, memory: 2Gi}
            limits: {cpu: 4, memory: 4Gi}
          ports:
            - {name: grpc, containerPort: 7701}
          volumeMounts:
            - {name: runs, mountPath: /var/lib/agon}
  volumeClaimTemplates:
    - metadata:
        name: runs
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
