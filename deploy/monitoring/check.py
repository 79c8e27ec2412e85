"""Checks the alerts and the dashboard with promtool, and their metrics against the C++ source."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[1]
METRIC = r"(?:agon|process)_[a-z_]+"
HISTOGRAM_SUFFIXES = ("_bucket", "_sum", "_count")
# What else a query holds: strings, label matchers, ranges, lists of labels, functions and keywords.
NOT_A_METRIC = re.compile(
    r"""\{(?:"[^"]*"|[^}])*\} | "[^"]*" | \[[^\]]*\]
    | \b(?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)
    | \b\w+(?=\s*(?:\(|by\b|without\b)) | \b(?:and|or|unless|offset|bool)\b""",
    re.VERBOSE,
)


def served_metrics() -> dict[str, list[str]]:
    """Each metric that a daemon defines, with the names of its series."""
    sources = [path for path in ROOT.glob("services/**/*.cc") if not path.stem.endswith("_test")]
    source = "".join(path.read_text() for path in sources)
    metrics = {name: [name] for name in re.findall(f'"({METRIC})"', source)}
    for name in re.findall(rf'BuildHistogram\(\)\s*\.Name\("({METRIC})"', source):
        metrics[name] = [name + suffix for suffix in HISTOGRAM_SUFFIXES]
    return metrics


def dashboard_queries() -> list[str]:
    """As Grafana would send them to Prometheus."""
    dashboard = json.loads((FOLDER / "dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            queries.append(re.sub(r"label_values\((.*), \w+\)", r"\1", variable["query"]))
    return [query.replace("$__rate_interval", "1m") for query in queries]


def check_names(queries: list[str]) -> None:
    metrics = served_metrics()
    named = set(re.findall(rf"(?<![\w:]){METRIC}", (FOLDER / "alerts.yml").read_text()))
    for query in queries:
        named.update(re.findall(r"\b[a-zA-Z_][\w:]*", NOT_A_METRIC.sub(" ", query)))
    if unknown := named.difference(*metrics.values()):
        raise SystemExit(f"deploy/monitoring names what no daemon serves: {sorted(unknown)}")
    documented = re.findall(f"`({METRIC})`", (ROOT / "docs/monitoring.md").read_text())
    if differing := set(documented) ^ set(metrics):
        raise SystemExit(f"docs/monitoring.md and the daemons differ on {sorted(differing)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("promtool", help="the program's path")
    program = parser.parse_args().promtool

    def promtool(*words: str | Path) -> None:
        ended = subprocess.run([program, *words], capture_output=True, text=True)
        if ended.returncode != 0:
            raise SystemExit(ended.stdout + ended.stderr)

    promtool("check", "rules", FOLDER / "alerts.yml")
    promtool("test", "rules", FOLDER / "alerts_test.yml")
    queries = dashboard_queries()
    with tempfile.TemporaryDirectory() as folder:
        # promtool parses a query only as part of a rule.
        rules = [{"record": f"query_{index}", "expr": query} for index, query in enumerate(queries)]
        path = Path(folder) / "dashboard.yml"
        path.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        promtool("check", "rules", path)
    check_names(queries)


if __name__ == "__main__":
    main()
