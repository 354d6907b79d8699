rules:
  - {match: {schema: "iglu:com.acme/pair/jsonschema/1-0-0"}, fix: [{cast: n}]}
