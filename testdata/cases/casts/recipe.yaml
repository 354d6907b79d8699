rules:
  - match: {schema: "iglu:com.acme/item/jsonschema/1-0-0"}
    fix: [{cast: number}, {cast: whole}, {cast: text}, {cast: tags}]
