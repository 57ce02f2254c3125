# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# Gives each pod the name POD.nifi.nifi.svc.cluster.local.
apiVersion: v1
kind: Service
metadata: {name: nifi, namespace: nifi}
spec:
  clusterIP: None
  # A node that joins or offloads is not ready, and its peers must still find it.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nifi}
  ports:
    - {name: https, port: 8443}
    - {name: cluster, port: 11443}
    - {name: load-balance, port: 6342}
