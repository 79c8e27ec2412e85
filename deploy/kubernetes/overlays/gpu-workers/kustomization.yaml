# The learner and each worker have a GPU of their own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../gpu
patches:
  - path: worker.yaml
  - path: no-autoscaler.yaml
