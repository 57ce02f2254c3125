# yaml-language-server: $schema=../../../authorizer/spec.schema.json
version: 1
users:
  - identity: CN=admin
    roles: [admin]
  - identity: alice
groups:
  - name: analysts
    members: [alice]
    roles: [reader]
    grants:
      - resource: /process-groups/root
        path: [Finance]
        action: write
