# The programs that the deployment tests need. `tools/test --full` installs them.
name: agon-deploy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kubernetes-server=1.34
  - kubernetes-client=1.34
  - etcd>=3.4
  - docker-compose>=2.30,<3
