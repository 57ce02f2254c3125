groups:
  - name: finance
    member: [alice]
    bindings: [{role: develper, path: [Finance]}]
users:
  - identity: alice
