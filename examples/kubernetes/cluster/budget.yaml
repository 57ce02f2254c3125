# Evictions take one node at a time, and wait until it is connected again.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nifi
  namespace: nifi
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nifi}
