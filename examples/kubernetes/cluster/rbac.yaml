# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
# NiFi 2 elects its coordinator with Leases and keeps shared state in
# ConfigMaps, so it needs no ZooKeeper.
apiVersion: v1
kind: ServiceAccount
metadata: {name: nifi, namespace: nifi}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: nifi, namespace: nifi}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    # NiFi renews a lease with patch, although its guide lists only update.
    verbs: [create, get, patch, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, delete, get, list, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: nifi, namespace: nifi}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nifi}
subjects:
  - {kind: ServiceAccount, name: nifi, namespace: nifi}
