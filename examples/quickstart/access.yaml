version: 1
users:
  - identity: CN=admin
    grants:
      - {resource: /flow, action: read}
      - {resource: /tenants, action: read}
      - {resource: /tenants, action: write}
      - {resource: /policies, action: read}
      - {resource: /policies, action: write}
  - identity: alice
groups:
  - name: analysts
    members: [alice]
    grants:
      - {resource: /flow, action: read}
