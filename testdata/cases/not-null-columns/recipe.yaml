rules:
  - {match: {schema: "iglu:com.acme/order/jsonschema/1-0-0"}, fix: [{cast: n}]}
  - {match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}, fix: [{cast: n}]}
