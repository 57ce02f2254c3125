# What drainOnDisruption needs, for an operator in the namespace nifi. Apply it with
# evictions-patch.yaml. The certificate is from cert-manager's Issuer nifi.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: nifi-operator}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: nifi-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nifi-operator}
subjects:
  - {kind: ServiceAccount, name: nifi-operator, namespace: nifi}
---
apiVersion: v1
kind: Service
metadata: {name: nifi-operator, namespace: nifi}
spec:
  selector: {app.kubernetes.io/name: nifi-operator}
  ports:
    - {port: 443, targetPort: 9443}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: nifi-operator, namespace: nifi}
spec:
  issuerRef: {name: nifi}
  secretName: nifi-operator-tls
  dnsNames: [nifi-operator.nifi.svc]
  usages: [digital signature, key encipherment, server auth]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: nifi-operator
  annotations: {cert-manager.io/inject-ca-from: nifi/nifi-operator}
webhooks:
  - name: evictions.nifikit.example.com
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: nifi-operator, namespace: nifi, path: /evictions}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/eviction], operations: [CREATE]}
    # An eviction lacks its pod's labels, so only the namespace and the name can narrow this.
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: nifi}
    matchConditions:
      - name: a-node-and-not-the-operator
        expression: request.name.matches('-[0-9]+$') && !request.name.startsWith('nifi-operator-')
    # While the operator is down, an eviction fails rather than lose data.
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
