# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# An eviction waits until the nodes that were evicted before are connected again.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: nifi, namespace: nifi}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nifi}
