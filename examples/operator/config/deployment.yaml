apiVersion: apps/v1
kind: Deployment
metadata:
  name: nifi-operator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: nifi-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nifi-operator}
    spec:
      serviceAccountName: nifi-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: nifi-operator:dev
          command: [/operator, -namespace=$(NAMESPACE)]
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
