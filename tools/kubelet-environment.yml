# A one-node Kubernetes cluster and its Prometheus. `tools/bench kubelet` installs them.
name: agon-kubelet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - kubernetes-server=1.34
  - kubernetes-node=1.34
  - kubernetes-client=1.34
  - etcd>=3.4
  - coredns>=1.8.4
  - prometheus=2.34
