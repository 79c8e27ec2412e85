"""Starts etcd, the API server, the controllers and the scheduler, and talks to them."""

import json
import secrets
from pathlib import Path
from typing import Any

from .processes import output, start, wait_for

KUBECONFIG = "kubeconfig.json"


def kubectl(*words: str | Path, stdin: str = "") -> str:
    return output("kubectl", f"--kubeconfig={KUBECONFIG}", "--namespace=agon", *words, stdin=stdin)


def get(*words: str) -> Any:  # noqa: ANN401
    return json.loads(kubectl("get", *words, "--output=json"))


def write_json(name: str | Path, value: object) -> Path:
    """Every program here that reads YAML also reads this."""
    path = Path(name).resolve()
    path.write_text(json.dumps(value))
    return path


def write_credentials() -> None:
    """One certificate for the API server, and one administrator's token for all its clients."""
    output(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=kubernetes"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "api.key", "-out", "api.crt"),
    )
    token = secrets.token_hex()
    Path("users.csv").write_text(f"{token},admin,1,system:masters\n")
    cluster = {
        "server": "https://127.0.0.1:6443",
        "certificate-authority": str(Path("api.crt").resolve()),
    }
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "sandbox", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "admin"}}],
        "current-context": "sandbox",
    }
    write_json(KUBECONFIG, kubeconfig)


def start_control_plane() -> None:
    write_credentials()
    start("etcd", "--data-dir=etcd")
    start(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--tls-cert-file=api.crt",
        "--tls-private-key-file=api.key",
        "--token-auth-file=users.csv",
        "--authorization-mode=RBAC",
        "--service-account-key-file=api.key",
        "--service-account-signing-key-file=api.key",
        "--service-account-issuer=sandbox",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--kubelet-preferred-address-types=InternalIP",
    )
    wait_for("the API server", lambda: kubectl("get", "--raw=/readyz"))
    flags = [f"--kubeconfig={KUBECONFIG}", "--leader-elect=false", "--secure-port=0"]
    start("kube-controller-manager", *flags, "--flex-volume-plugin-dir=/var/lib/volume-plugins")
    start("kube-scheduler", *flags)
