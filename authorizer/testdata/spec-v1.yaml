# A spec of format version 1. Every later release must read it: never edit it.
version: 1
users:
  - identity: CN=admin, OU=NIFI
    roles: [admin]
  - identity: CN=nifi-0, OU=NIFI
    roles: [node]
  - identity: alice
    id: 3f2a7c1e-0d0b-4c55-9a55-6f1f4f0f2b10
    renamedFrom: alice@old
    external: false
    grants: [{resource: /counters, action: read}]
    exactGrants: true
groups:
  - name: analysts
    id: 9c1d7b52-6a53-4f0e-8d1c-2b7e5a90c3aa
    renamedFrom: reporting
    members: [alice]
    exactMembers: true
    roles: [editor]
    grants:
      - resource: /data/process-groups/root
        path: [Finance, Payments]
        action: read
    exactGrants: true
  - name: data-eng
    external: true
    roles: [reader]
exclusive:
  - {resource: /data/process-groups/root, path: [Finance, Payments], action: read}
remove:
  users: [bob]
  groups: [interns]
  members: [{group: admins, users: [carol]}]
  grants:
    - {user: carol, resource: /counters, action: read}
    - {group: admins, resource: /process-groups/root, path: [Finance], action: write}
