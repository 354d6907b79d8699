rules:
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-2"}
