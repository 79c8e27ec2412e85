# A patch for every workload. Its kind and name are ignored.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7703"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agon
          image: agon
          args: ["--probe-listen=0.0.0.0:7702", "--metrics-listen=0.0.0.0:7703"]
          env:
            - {name: AGON_COORDINATOR, value: "agon-coordinator:7700"}
            - {name: AGON_STORE, value: "agon-store:7701"}
            - {name: AGON_TOKEN_FILE, value: /etc/agon/token}
            - {name: AGON_LOG_FORMAT, value: json}
          ports:
            - {name: metrics, containerPort: 7703}
          startupProbe: {grpc: {port: 7702}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
          readinessProbe: {grpc: {port: 7702}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: {grpc: {port: 7702}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /etc/agon, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: token
          secret: {secretName: agon-token, defaultMode: 0440}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
