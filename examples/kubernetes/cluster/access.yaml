# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# Who may do what. The init container and the reconcile Job both apply it.
apiVersion: v1
kind: ConfigMap
metadata: {name: nifi-access, namespace: nifi}
data:
  spec.yaml: |
    version: 1
    users:
      - identity: "CN=admin"
        roles: [admin]
      # All pods share one certificate, so a new pod needs no admission.
      - identity: "CN=nifi-node"
        roles: [node]
        grants: # for the readiness probe
          - {resource: /flow, action: read}
          - {resource: /controller, action: read}
