# Written by examples/kubernetes/render. Change the chart, or a copy of this file.
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: nifi-snapshot, namespace: nifi}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: nifi-snapshot, namespace: nifi}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [nifi-snapshot], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: nifi-snapshot, namespace: nifi}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nifi-snapshot}
subjects:
  - {kind: ServiceAccount, name: nifi-snapshot, namespace: nifi}
---
# Saves users and policies in a Secret, from which a starting pod restores wiped files.
apiVersion: batch/v1
kind: CronJob
metadata: {name: nifi-snapshot, namespace: nifi}
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Or a Job whose pod never starts, as with a mistyped image, would forbid all later ones.
      activeDeadlineSeconds: 3600
      backoffLimit: 3
      podFailurePolicy:
        rules:
          # Bad usage, or a safety check: trying again would not help.
          - action: FailJob
            onExitCodes: {operator: In, values: [2, 3]}
      template:
        spec:
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          restartPolicy: Never
          serviceAccountName: nifi-snapshot
          containers:
            - name: nifikit
              image: "nifi-nifikit:2.6.0"
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              command:
                - save-snapshot
                - nifi-snapshot
                - /etc/nifi/snapshot
                - --url=https://nifi-0.nifi.nifi.svc.cluster.local:8443,https://nifi-1.nifi.nifi.svc.cluster.local:8443
                - --ca=/etc/nifi/admin/ca.crt
                - --cert=/etc/nifi/admin/tls.crt
                - --key=/etc/nifi/admin/tls.key
              volumeMounts:
                - {name: admin, mountPath: /etc/nifi/admin, readOnly: true}
                - {name: snapshot, mountPath: /etc/nifi/snapshot, readOnly: true}
          volumes:
            - {name: admin, secret: {secretName: nifi-admin}}
            - {name: snapshot, secret: {secretName: nifi-snapshot, optional: true}}
