# Run by `promtool test rules`. Each series has one value a minute: a+bxN starts at a and adds b
# N times, and _xN is N missed scrapes.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy cluster raises nothing at any time
    interval: 1m
    input_series:
      - {series: 'agon_runs{state="running"}', values: 1x120}
      # Ten minutes without a result, and later a restart of the store.
      - series: 'agon_calls_total{method="CommitResult", code="OK"}'
        values: 0+50x40 2000x9 0+50x69
      # The learner idles during self-play, and then has a queue.
      - {series: 'agon_waiting_tasks{role="learner"}', values: 0x59 2x60}
      - {series: 'agon_leases{role="learner"}', values: 0x61 1x58}
      - {series: 'agon_waiting_tasks{role="worker"}', values: 30x120}
      - {series: 'agon_leases{role="worker"}', values: 2x120}
      - {series: 'agon_tasks_total{instance="busy", kind="a", outcome="done"}', values: 0+50x120}
      - {series: 'agon_tasks_total{instance="busy", kind="b", outcome="failed"}', values: 0+1x120}
      - {series: 'agon_tasks_total{instance="unlucky", outcome="failed"}', values: _x10 2x110}
      - {series: 'agon_tasks_total{instance="slow", outcome="abandoned"}', values: 0+5x120}
      - {series: agon_store_free_bytes, values: 100000000000-10000000x120}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 2h, exp_samples: []}

  - name: a run stalls and recovers, while one cluster works and another has no run
    interval: 1m
    input_series:
      - {series: 'agon_runs{namespace="a", state="running"}', values: 1x60}
      - series: 'agon_calls_total{namespace="a", method="CommitResult", code="OK"}'
        values: 0+5x10 50x29 55+5x20
      - series: 'agon_calls_total{namespace="a", method="CommitResult", code="UNAVAILABLE"}'
        values: 0+5x60
      - {series: 'agon_calls_total{namespace="a", method="GetRun", code="OK"}', values: 0+5x60}
      - {series: 'agon_runs{namespace="b", state="running"}', values: 1x60}
      - {series: 'agon_calls_total{namespace="b", method="CommitStage", code="OK"}', values: 0+1x60}
      - {series: 'agon_runs{namespace="c", state="running"}', values: 0x60}
      - {series: 'agon_runs{namespace="c", state="paused"}', values: 1x60}
    alert_rule_test:
      - {alertname: AgonRunStalled, eval_time: 25m, exp_alerts: []}
      - alertname: AgonRunStalled
        eval_time: 31m
        exp_alerts: &stalled
          - exp_labels: {namespace: a, severity: critical}
            exp_annotations:
              summary: A run is unfinished, and the store has committed nothing for 15 minutes.
              description: "`agon status RUN` says what it waits for."
      - {alertname: AgonRunStalled, eval_time: 45m, exp_alerts: []}

  - name: losing the store is a stall only if it had a run
    interval: 1m
    input_series:
      - {series: 'agon_runs{namespace="a", state="running"}', values: 1x10 stale}
      - {series: 'agon_runs{namespace="b", state="running"}', values: 1x5 0x4 stale}
    alert_rule_test:
      - {alertname: AgonRunStalled, eval_time: 1h, exp_alerts: *stalled}

  - name: training waits until a learner takes it
    interval: 1m
    input_series:
      - {series: 'agon_waiting_tasks{role="learner"}', values: 1x20}
      - {series: 'agon_leases{role="learner"}', values: 0x10 1x9}
      - {series: 'agon_leases{role="worker"}', values: 2x20}
    alert_rule_test:
      - {alertname: AgonLearnerIdle, eval_time: 4m, exp_alerts: []}
      - alertname: AgonLearnerIdle
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Training tasks have waited for 5 minutes, and no learner is running one.
              description: No learner is connected, or none has the run's device or rules.
      - {alertname: AgonLearnerIdle, eval_time: 12m, exp_alerts: []}

  - name: one of two workers begins to fail, and is then mended
    interval: 1m
    input_series:
      - {series: 'agon_tasks_total{instance="well", outcome="done"}', values: 0+9x60}
      - {series: 'agon_tasks_total{instance="sick", outcome="done"}', values: 0+2x20 40x19 60+20x19}
      - {series: 'agon_tasks_total{instance="sick", outcome="failed"}', values: _x20 1+3x20 61x19}
    alert_rule_test:
      - {alertname: AgonWorkerSick, eval_time: 25m, exp_alerts: []}
      - alertname: AgonWorkerSick
        eval_time: 35m
        exp_alerts: &sick
          - exp_labels: {instance: sick, severity: warning}
            exp_annotations:
              summary: sick fails more tasks than it finishes.
              description: "`agon workers` shows its last error."
      - {alertname: AgonWorkerSick, eval_time: 45m, exp_alerts: []}

  - name: a worker's only tasks all fail between two scrapes
    interval: 1m
    input_series:
      - {series: 'agon_tasks_total{instance="sick", outcome="failed"}', values: _x5 4x30}
    alert_rule_test:
      - {alertname: AgonWorkerSick, eval_time: 11m, exp_alerts: *sick}
      - {alertname: AgonWorkerSick, eval_time: 25m, exp_alerts: []}

  - name: one disk fills fast, one is nearly full, and one has just been pruned
    interval: 1m
    input_series:
      - {series: 'agon_store_free_bytes{instance="fast"}', values: 50000000000-200000000x30}
      - {series: 'agon_store_free_bytes{instance="low"}', values: 500000000x30}
      - {series: 'agon_store_free_bytes{instance="pruned"}', values: 500000000x16 9000000000x13}
    alert_rule_test:
      - {alertname: AgonDiskFilling, eval_time: 14m, exp_alerts: []}
      - alertname: AgonDiskFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: fast, severity: warning}
            exp_annotations: &filling
              summary: The store's disk has under 1 GiB free, or will be full within 6 hours.
              description: Runs pause when it is full. Use `agon prune`, `agon rm` or `max_disk_mb`.
          - exp_labels: {instance: low, severity: warning}
            exp_annotations: *filling
