# Apply an overlay, not this. The Secret agon-token is yours to make: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agon
labels:
  - pairs: {app.kubernetes.io/name: agon}
    includeSelectors: true
resources:
  - namespace.yaml
  - network-policy.yaml
  - store.yaml
  - coordinator.yaml
  - learner.yaml
  - worker.yaml
patches:
  - path: every-pod.yaml
    target: {kind: Deployment|StatefulSet}
