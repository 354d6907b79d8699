rules:
  - match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}
  - match: {schema: "iglu:com.acme/signup/jsonschema/1-0-0"}
