rules:
  - match: {schema: "iglu:com.acme/numbers/jsonschema/1-0-0"}
    fix: [{cast: text}]
