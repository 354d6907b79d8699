rules:
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-0"}
    fix: [{cast: n}]
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-1"}
    fix: [{cast: n}]
  - match: {schema: "iglu:com.acme/tree/jsonschema/1-0-0"}
    fix: [{cast: "items[*].items[*].items[*].items[*].items[*].n"}]
