users: [{identity: frank@example.com}, {identity: grace@example.com}, {identity: heidi@example.com}]
groups:
  - {name: marketing-viewers, members: [frank@example.com], bindings: [{role: viewer, path: [Teams, Marketing], parameterContexts: [marketing]}]}
  - {name: marketing-operators, members: [grace@example.com], bindings: [{role: operator, path: [Teams, Marketing], parameterContexts: [marketing]}]}
  - {name: marketing-developers, members: [heidi@example.com], bindings: [{role: developer, path: [Teams, Marketing], parameterContexts: [marketing]}]}
expect:
  - {resource: /data/process-groups/root, path: [Teams, Marketing], action: read, only: {groups: [marketing-developers, nifi-admins]}}
