rules:
  - match: {schema: "iglu:com.acme/invoice/jsonschema/1-0-0"}
    as: entity
