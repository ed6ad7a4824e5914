version: 1
db: old.db
field: [title, abstract]
status:
  format: json
