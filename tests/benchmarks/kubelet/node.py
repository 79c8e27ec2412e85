"""Starts the node: containerd, the kubelet, kube-proxy and the cluster's DNS.

None of them asks to be spared by the out-of-memory killer, as they would on a real node: the
machine's other work matters more than this cluster.
"""

import shutil
from pathlib import Path

from . import images
from .control_plane import KUBECONFIG, get, write_json
from .processes import output, start, wait_for
from .sandbox import BRIDGE, NODE_ADDRESS, POD_NETWORK


def start_containerd() -> None:
    networks = Path("networks").resolve()
    networks.mkdir()
    addresses = {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "bridge": BRIDGE, "isGateway": True, "ipam": addresses}
    write_json(
        networks / "pods.conflist", {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}
    )
    plugins = Path(shutil.which("host-local") or "").parent
    Path("containerd.toml").write_text(f"""
        version = 2
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{images.PAUSE}:1"
        restrict_oom_score_adj = true
        disable_apparmor = true
        cni = {{bin_dir = "{plugins}", conf_dir = "{networks}"}}
    """)
    start("containerd", "--config=containerd.toml")
    wait_for("containerd", lambda: output("ctr", "version"))
    images.load()


def start_kubelet() -> None:
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        # The API server has no certificate to show it, and only the sandbox can reach it.
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "clusterDNS": [NODE_ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "volumePluginDir": "/var/lib/volume-plugins",
        "failSwapOn": False,
        "oomScoreAdj": 0,
        # The disk is the machine's, and how full it is says nothing about this node.
        "evictionHard": {"memory.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,
    }
    path = write_json("kubelet.json", config)
    start("kubelet", f"--config={path}", f"--kubeconfig={KUBECONFIG}", f"--node-ip={NODE_ADDRESS}")


def start_services() -> None:
    """What gives a Service its address and its name."""
    start(
        "kube-proxy",
        f"--kubeconfig={KUBECONFIG}",
        f"--cluster-cidr={POD_NETWORK}",
        "--oom-score-adj=0",
        "--conntrack-max-per-core=0",  # The size of that table is the whole machine's.
    )
    Path("Corefile").write_text(f""". {{
        bind {NODE_ADDRESS}
        kubernetes cluster.local {{
            kubeconfig {KUBECONFIG} sandbox
        }}
    }}""")
    start("coredns")


def node_is_ready() -> bool:
    conditions = [each for node in get("nodes")["items"] for each in node["status"]["conditions"]]
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


def start_node() -> None:
    start_containerd()
    start_kubelet()
    start_services()
    wait_for("the node to be ready", node_is_ready)
    versions = get("nodes")["items"][0]["status"]["nodeInfo"]
    print(f"kubelet {versions['kubeletVersion']} on {versions['containerRuntimeVersion']} is ready")
