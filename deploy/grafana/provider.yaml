apiVersion: 1
providers:
  - name: intentd
    options:
      path: /etc/grafana/dashboards
