"""Applies the cpu overlay as docs/deployment.md says to, and finds its pods."""

import json
import shutil
from pathlib import Path
from typing import Any

from .control_plane import get, kubectl, write_json
from .processes import ROOT, output, require, wait_for
from .sandbox import NODE_NAME

TOKEN_FILE = "token"
COMPONENTS = ["coordinator", "store", "worker", "learner"]


def make_volume() -> None:
    """Stands in for a storage class. Its folder is root's, so the store relies on fsGroup."""
    folder = Path("/var/lib/volume")
    folder.mkdir(mode=0o755)
    this_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NODE_NAME]}
    volume = {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "runs"},
        "spec": {
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(folder)},
            "nodeAffinity": {
                "required": {"nodeSelectorTerms": [{"matchExpressions": [this_node]}]}
            },
        },
    }
    kubectl("create", "--filename=-", stdin=json.dumps(volume))


def apply_overlay() -> None:
    """The one change is to the CPU requests, so that all the pods fit on a node with two cores."""
    make_volume()
    shutil.copytree(ROOT / "deploy/kubernetes", "site/agon")
    request = "/spec/template/spec/containers/0/resources/requests/cpu"
    patch = {
        "target": {"kind": "Deployment|StatefulSet"},
        "patch": json.dumps([{"op": "replace", "path": request, "value": "100m"}]),
    }
    write_json("site/kustomization.yaml", {"resources": ["agon/overlays/cpu"], "patches": [patch]})
    kubectl("apply", "--warnings-as-errors", "--kustomize=site")
    output("agon", "token", TOKEN_FILE)
    kubectl("create", "secret", "generic", "agon-token", f"--from-file={TOKEN_FILE}")
    for component in COMPONENTS:
        wait_until_ready(component, 1)


def pods(component: str) -> list[Any]:
    return list(get("pods", f"--selector=app.kubernetes.io/component={component}")["items"])


def pod_names(component: str) -> list[str]:
    return [pod["metadata"]["name"] for pod in pods(component)]


def wait_until_ready(component: str, count: int) -> None:
    """Until it has exactly `count` pods, and all pass their probes."""

    def readiness() -> list[bool]:
        statuses = [pod["status"].get("containerStatuses") for pod in pods(component)]
        return [bool(status and status[0]["ready"]) for status in statuses]

    wait_for(f"{count} ready {component} pods", lambda: readiness() == [True] * count)


def require_no_restarts() -> None:
    """A pod's count goes with it, so call this before each is deleted."""
    for pod in get("pods")["items"]:
        restarts = sum(each["restartCount"] for each in pod["status"].get("containerStatuses", []))
        require(restarts == 0, f"{pod['metadata']['name']} crashed, or failed its probes")


def coordinator_address() -> str:
    service = get("service", "agon-coordinator")["spec"]
    return f"{service['clusterIP']}:{service['ports'][0]['port']}"
