# NiFi 2 elects its coordinator with Leases and keeps shared state in
# ConfigMaps, so it needs no ZooKeeper.
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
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
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
