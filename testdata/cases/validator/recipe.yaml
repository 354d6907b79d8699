rules:
  - {match: {schema: "iglu:com.acme/closed/jsonschema/1-0-0"}, fix: [{cast: n}]}
  - {match: {schema: "iglu:com.acme/pruned/jsonschema/1-0-0"}, fix: [{prune: $}]}
  - {match: {schema: "iglu:com.acme/typed/jsonschema/1-0-0"}, fix: [{cast: n}]}
  - {match: {schema: "iglu:com.acme/patterned/jsonschema/1-0-0"}, fix: [{cast: n}]}
  - {match: {schema: "iglu:com.acme/nullable/jsonschema/1-0-0"}, fix: [{cast: n}]}
