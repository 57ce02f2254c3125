# The operator serves one namespace, and has no rights outside it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nifi-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nifi-operator
rules:
  - apiGroups: [nifikit.example.com]
    resources: [nificlusters]
    verbs: [get, list, watch]
  - apiGroups: [nifikit.example.com]
    resources: [nificlusters/status, nificlusters/scale, nificlusters/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [services, configmaps, secrets]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nifi-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nifi-operator}
subjects:
  - {kind: ServiceAccount, name: nifi-operator}
