users: [{identity: alice@example.com}, {identity: dan@example.com}, {identity: erin@example.com}]
groups:
  - {name: logistics-viewers, members: [alice@example.com], bindings: [{role: viewer, path: [Teams, Logistics], parameterContexts: [logistics]}]}
  - {name: logistics-operators, members: [dan@example.com], bindings: [{role: operator, path: [Teams, Logistics], parameterContexts: [logistics]}]}
  - {name: logistics-developers, members: [erin@example.com], bindings: [{role: developer, path: [Teams, Logistics], parameterContexts: [logistics]}]}
expect:
  - {resource: /data/process-groups/root, path: [Teams, Logistics], action: read, only: {groups: [logistics-developers, nifi-admins]}}
