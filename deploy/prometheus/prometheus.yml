global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: intentd
    static_configs:
      - targets: ["intentd:8080"]
