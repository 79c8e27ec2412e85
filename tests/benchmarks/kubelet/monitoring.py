"""Runs Prometheus with the files in deploy/monitoring, and checks them against real series."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from .control_plane import KUBECONFIG
from .overlay import COMPONENTS, pod_names
from .processes import ROOT, require, start, wait_for

ADDRESS = "127.0.0.1:9090"


def start_prometheus() -> None:
    """It runs beside the cluster, so it needs a kubeconfig. It also scrapes more often."""
    shutil.copytree(ROOT / "deploy/monitoring", "monitoring")
    path = Path("monitoring/prometheus.yml")
    kubeconfig = f"kubeconfig_file: {Path(KUBECONFIG).resolve()}"
    config = path.read_text().replace("- role: pod", f"- role: pod\n        {kubeconfig}")
    path.write_text(config.replace("_interval: 15s", "_interval: 2s"))
    start("prometheus", f"--config.file={path}", f"--web.listen-address={ADDRESS}")


def ask(endpoint: str, **parameters: str) -> Any:  # noqa: ANN401
    with urlopen(f"http://{ADDRESS}/api/v1/{endpoint}?{urlencode(parameters)}", timeout=30) as page:
        return json.load(page)["data"]


def query(expression: str) -> list[Any]:
    return list(ask("query", query=expression)["result"])


def wait_until_all_pods_are_scraped() -> None:
    names = sorted(name for component in COMPONENTS for name in pod_names(component))
    wait_for(
        f"Prometheus to scrape exactly {names}",
        lambda: sorted(series["metric"]["instance"] for series in query("up == 1")) == names,
    )
    print(f"Prometheus scrapes all {len(names)} pods")


def is_active(alert: str) -> bool:
    """Whether its condition holds. It would fire once that had lasted for the rule's `for`."""
    return any(each["labels"]["alertname"] == alert for each in ask("alerts")["alerts"])


def check_rules() -> None:
    rules = [rule for group in ask("rules")["groups"] for rule in group["rules"]]
    require(rules and all(rule["health"] == "ok" for rule in rules), f"a rule fails: {rules}")
    print(f"all {len(rules)} rules evaluate")


def check_dashboard() -> None:
    panels = json.loads(Path("monitoring/dashboard.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel["targets"]]
    for expression in expressions:
        filled = expression.replace("$namespace", "agon").replace("$__rate_interval", "5m")
        wait_for(f"data from {filled}", partial(query, filled))
    print(f"all {len(expressions)} queries of the dashboard return data")
