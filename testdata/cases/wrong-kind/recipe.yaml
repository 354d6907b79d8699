rules:
  - {match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}, as: event, fix: [{cast: n}]}
  - {match: {schema: "iglu:com.acme/idle/jsonschema/1-0-0"}, as: event, fix: [{cast: n}]} # it has no failure in the window
