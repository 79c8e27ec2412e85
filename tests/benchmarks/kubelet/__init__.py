"""Trains on the cpu overlay under a real kubelet, deletes pods meanwhile, and checks the result.

`__main__` prepares images and a sandbox. `scenario` runs inside the sandbox.
"""
