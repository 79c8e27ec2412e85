# Agon's pods may reach DNS, the coordinator and the store, and nothing else. Other namespaces need a
# label to reach the coordinator or the metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: agon
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: agon}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: agon}
      ports: [{port: 7700}, {port: 7701}]
    - from:
        - namespaceSelector:
            matchLabels: {agon/clients: allowed}
      ports: [{port: 7700}]
    - from:
        - namespaceSelector:
            matchLabels: {agon/metrics: allowed}
      ports: [{port: 7703}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: agon}
      ports: [{port: 7700}, {port: 7701}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
