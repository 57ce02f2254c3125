remove:
  users: [alice]
