# Has the Deployment nifi-operator serve the webhook of evictions.yaml, and read taints.
spec:
  template:
    spec:
      containers:
        - name: operator
          command: [/operator, -namespace=$(NAMESPACE), -watch-taints, -webhook-certs=/etc/webhook]
          volumeMounts:
            - {name: webhook, mountPath: /etc/webhook, readOnly: true}
      volumes:
        - {name: webhook, secret: {secretName: nifi-operator-tls}}
