rules:
  - match: {schema: "iglu:com.acme/fresh/jsonschema/1-0-0"}
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-1"}
