rules:
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-0"}
    fix: [{cast: n}]
  - match: {schema: "iglu:com.acme/other/jsonschema/1-0-0"}
    fix: [{cast: n}]
