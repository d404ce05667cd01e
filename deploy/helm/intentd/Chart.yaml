apiVersion: v2
name: intentd
description: A low-latency service that tells a search engine what a query is for
version: 0.1.0
appVersion: "0.1.0"
# For autoscaling/v2 and a disruption budget's unhealthyPodEvictionPolicy.
kubeVersion: ">=1.27.0-0"
