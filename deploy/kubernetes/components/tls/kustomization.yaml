# TLS on every connection but the probes' and Prometheus's, which dial a pod's address, for which no
# certificate holds. The Secret agon-tls must hold ca.crt, tls.key, and a tls.crt for the names
# agon-coordinator and agon-store.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment|StatefulSet}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            containers:
              - name: agon
                env:
                  - {name: AGON_TLS_CA, value: /etc/agon-tls/ca.crt}
                  - {name: AGON_TLS_CERT, value: /etc/agon-tls/tls.crt}
                  - {name: AGON_TLS_KEY, value: /etc/agon-tls/tls.key}
                  - {name: AGON_METRICS_TLS, value: "off"}
                volumeMounts:
                  - {name: tls, mountPath: /etc/agon-tls, readOnly: true}
            volumes:
              - name: tls
                secret: {secretName: agon-tls, defaultMode: 0440}
