rules:
  - match: {schema: "iglu:com.acme/user/jsonschema/1-0-0", source: contexts}
    fix: [{rename: mail, to: email}, {cast: age}, {set: owner, column: user_id}]
    digests: hash
  - match: {schema: "iglu:com.acme/visitor/jsonschema/1-0-0"}
    to: "iglu:com.acme/user/jsonschema/1-0-0"
  - match: {schema: "iglu:com.acme/signup/jsonschema/1-0-0"}
    fix: [{cast: age}]
  - match: {schema: "iglu:com.acme/lookup/jsonschema/1-0-0"}
    fix: [{cast: age}]
  - match: {schema: "iglu:com.acme/lookup/jsonschema/1-0-1"}
    fix: [{truncate: email}, {cast: age}]
  - match: {source: atomic_field}
    fix: [{truncate: page_title}, {replace: domain_sessionid, pattern: '[{}]', with: ""}]
