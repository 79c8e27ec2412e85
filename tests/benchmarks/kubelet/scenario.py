"""What happens inside the sandbox, whose scratch folder is the current one."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from . import monitoring, overlay, sandbox
from .control_plane import KUBECONFIG, kubectl, start_control_plane
from .node import start_node
from .processes import CommandError, output, require, start, wait_for
from .training import RUN, SMOKE_RUN, TRAIN, Client, compare_with_local_run

RUN_SECONDS = 900
LOG_LINES = 12


def delete_pod(client: Client, component: str) -> None:
    (name,) = overlay.pod_names(component)
    overlay.require_no_restarts()
    generation = client.generation()
    began = time.monotonic()
    kubectl("delete", "pod", name)
    client.wait_for_progress()
    seconds = time.monotonic() - began
    print(f"deleted the {component} at generation {generation}; two more took {seconds:.0f} s")


def scale_workers(client: Client, count: int) -> None:
    overlay.require_no_restarts()
    generation = client.generation()
    kubectl("scale", "deployment/agon-worker", f"--replicas={count}")

    def all_have_tasks() -> bool:
        busy.update(agent["host"] for agent in client.ask("workers") if agent["tasks"])
        names = overlay.pod_names("worker")
        return len(names) == count and busy.issuperset(names)

    busy: set[str] = set()
    wait_for(f"{count} workers to take tasks", all_have_tasks)
    client.wait_for_progress()
    print(f"scaled to {count} workers at generation {generation}, and each took tasks")


def take_learner_away(client: Client) -> None:
    overlay.require_no_restarts()
    generation = client.generation()
    kubectl("scale", "deployment/agon-learner", "--replicas=0")
    overlay.wait_until_ready("learner", 0)
    wait_for("AgonLearnerIdle", lambda: monitoring.is_active("AgonLearnerIdle"))
    kubectl("scale", "deployment/agon-learner", "--replicas=1")
    client.wait_for_progress()
    wait_for("AgonLearnerIdle to clear", lambda: not monitoring.is_active("AgonLearnerIdle"))
    print(f"took the learner away at generation {generation}; AgonLearnerIdle came and went")


def train_with_disturbances(client: Client) -> None:
    wait_for("the coordinator to reach the store", lambda: output(*client.command("runs")) or True)
    follower = start(*client.command(*TRAIN))
    client.wait_for_progress()
    for component in overlay.COMPONENTS:
        delete_pod(client, component)
    take_learner_away(client)
    scale_workers(client, 3)
    scale_workers(client, 2)
    require(follower.wait(RUN_SECONDS) == 0, "agon train failed")
    require(client.ask("status", RUN)["state"] == "finished", "agon train left before the end")
    overlay.require_no_restarts()
    print("agon train followed the run to its end, and no container restarted")
    monitoring.wait_until_all_pods_are_scraped()


def train_with_pooled_batches(client: Client) -> None:
    """Workers on a CPU pool only when told to, and one panel shows nothing until they do."""
    kubectl("set", "env", "deployment/agon-worker", "AGON_POOLED_BATCH=16")
    kubectl("rollout", "status", "deployment/agon-worker", "--timeout=3m")
    output(*client.command(*SMOKE_RUN, "--run-id=pooled"))


def pull_through_forwarded_port(folder: Path) -> None:
    forward = ["port-forward", "service/agon-coordinator", "7700"]
    start("kubectl", f"--kubeconfig={KUBECONFIG}", "--namespace=agon", *forward)
    client = Client("127.0.0.1:7700")
    wait_for("the forwarded port", lambda: client.ask("status", RUN))
    output(*client.command("pull", RUN, str(folder)))


def print_diagnosis() -> None:
    """The logs go with the sandbox, so this is the only chance to read them."""
    for log in sorted([*Path().glob("*.log"), *Path("/var/log/pods").glob("*/*/*.log")]):
        lines = log.read_text(errors="replace").splitlines()[-LOG_LINES:]
        print(f"--- {log}", *lines, sep="\n", file=sys.stderr)
    with suppress(CommandError):
        print(kubectl("get", "pods,events", "--request-timeout=10s"), file=sys.stderr)


def main() -> None:
    sandbox.prepare()
    try:
        start_control_plane()
        start_node()
        monitoring.start_prometheus()
        overlay.apply_overlay()
        monitoring.wait_until_all_pods_are_scraped()
        client = Client(overlay.coordinator_address())
        train_with_disturbances(client)
        train_with_pooled_batches(client)
        monitoring.check_dashboard()
        monitoring.check_rules()
        pull_through_forwarded_port(Path("pulled") / RUN)
        compare_with_local_run(Path("pulled") / RUN)
    except BaseException:
        print_diagnosis()
        raise


if __name__ == "__main__":
    main()
