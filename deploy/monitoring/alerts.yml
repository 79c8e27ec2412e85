# docs/monitoring.md describes these. The label `namespace` tells clusters apart, and may be absent.
groups:
  - name: agon
    rules:
      # A daemon serves a series only from its first such task, and increase() misses whatever came
      # before the first scrape. So a series that is younger than the window counts in full.
      - record: instance_outcome:agon_tasks:increase15m
        expr: |
          sum by (namespace, instance, outcome) (
            (agon_tasks_total unless agon_tasks_total offset 15m) or increase(agon_tasks_total[15m])
          )

      # The store counts the runs. Its last count is used, so that losing the store is a stall too.
      - alert: AgonRunStalled
        expr: |
          last_over_time(sum by (namespace) (agon_runs{state="running"})[1d:1m]) > 0
          unless
          sum by (namespace) (
            increase(agon_calls_total{method=~"CommitResult|CommitStage", code="OK"}[5m])
          ) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A run is unfinished, and the store has committed nothing for 15 minutes.
          description: "`agon status RUN` says what it waits for."

      # A learner that has nothing to do while the workers play is healthy.
      - alert: AgonLearnerIdle
        expr: |
          sum by (namespace) (agon_waiting_tasks{role="learner"}) > 0
          and
          sum by (namespace) (agon_leases{role="learner"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Training tasks have waited for 5 minutes, and no learner is running one.
          description: No learner is connected, or none has the run's device or rules.

      - alert: AgonWorkerSick
        expr: |
          sum without (outcome) (instance_outcome:agon_tasks:increase15m{outcome="failed"}) >= 3
          unless
          sum without (outcome) (instance_outcome:agon_tasks:increase15m{outcome="done"})
            >= sum without (outcome) (instance_outcome:agon_tasks:increase15m{outcome="failed"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails more tasks than it finishes."
          description: "`agon workers` shows its last error."

      - alert: AgonDiskFilling
        expr: |
          agon_store_free_bytes < 2 ^ 30
          or
          predict_linear(agon_store_free_bytes[1h], 6 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The store's disk has under 1 GiB free, or will be full within 6 hours.
          description: Runs pause when it is full. Use `agon prune`, `agon rm` or `max_disk_mb`.
