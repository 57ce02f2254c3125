# What belongs to no team. Ownership is declared here, so that it outlives a
# team's file, and deleting that file revokes the team's access.
version: 1
users:
  - identity: CN=admin # the certificate with which CI applies this repository
  - identity: CN=nifi-0
  - identity: CN=nifi-1
  - identity: CN=nifi-2
groups:
  - name: nifi-admins
    members: [CN=admin]
    bindings: [{role: admin, path: []}]
  - name: nifi-nodes
    members: [CN=nifi-0, CN=nifi-1, CN=nifi-2]
    roles: [node]
owns:
  users: ["*@example.com"]
  groups: ["*-viewers", "*-operators", "*-developers", nifi-admins]
  paths: [[Teams]]
expect:
  - {resource: /policies, action: write, only: {groups: [nifi-admins]}}
