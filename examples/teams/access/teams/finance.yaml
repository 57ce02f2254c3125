users: [{identity: alice@example.com}, {identity: bob@example.com}, {identity: carol@example.com}]
groups:
  - {name: finance-viewers, members: [alice@example.com], bindings: [{role: viewer, path: [Teams, Finance], parameterContexts: [finance]}]}
  - {name: finance-operators, members: [bob@example.com], bindings: [{role: operator, path: [Teams, Finance], parameterContexts: [finance]}]}
  - {name: finance-developers, members: [carol@example.com], bindings: [{role: developer, path: [Teams, Finance], parameterContexts: [finance]}]}
expect:
  - {resource: /data/process-groups/root, path: [Teams, Finance], action: read, only: {groups: [finance-developers, nifi-admins]}}
