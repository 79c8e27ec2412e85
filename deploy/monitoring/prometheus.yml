# For a Prometheus inside the cluster. It must be allowed to list and watch the pods in `agon`, and
# its own namespace needs the label agon/metrics=allowed.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: agon
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [agon]}
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase]
        regex: metrics;Running
        action: keep
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
