# Every key for teams. This file never changes: later releases must keep reading it.
version: 1
roles:
  - name: analyst
    includes: [viewer]
    grants: [{resource: /data/process-groups/root, action: read}]
    onParameterContexts: [read]
users:
  - identity: ann@finance.example.com
    bindings: [{role: admin, path: []}]
  - identity: CN=edge
    grants: [{resource: /data-transfer/input-ports, path: [Finance], name: from-edge, action: write}]
groups:
  - name: finance-bi
    external: true
    renamedFrom: finance-reporting
    bindings: [{role: analyst, path: [Finance, Payments], id: 0f1e, parameterContexts: [finance]}]
remove:
  policies: [{resource: /controller-services, name: pool, action: read}]
owns:
  users: ["*@finance.example.com"]
  groups: ["finance-*"]
  paths: [[Finance]]
