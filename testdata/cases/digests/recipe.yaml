rules:
  - {match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}, fix: [{cast: age}]}
  - {match: {schema: "iglu:com.acme/kept/jsonschema/1-0-0"}, fix: [{cast: age}], digests: keep}
  - {match: {schema: "iglu:com.acme/hashed/jsonschema/1-0-0"}, fix: [{cast: age}], digests: hash}
  - {match: {schema: "iglu:com.acme/lookup/jsonschema/1-0-0"}, discard: true}
  - {match: {type: EnrichmentError}, discard: true}
  - {match: {source: atomic_field}, fix: [{truncate: page_title}]}
