where: {platform: [web, mob]}
rules:
  - match: {enrichment: unnamed}
    discard: true
  - match: {enrichment: sql}
    discard: true
  - match: {schema: "com.acme/user/jsonschema/1-0-0"}
    to: "iglu:com.acme/user/jsonschema/1-0-0"
    fix: [{cast: age}]
  - match: {schema: "iglu:com.acme/user/jsonschema/1.0.2"}
    to: "iglu:com.acme/user/jsonschema/1-0-0"
  - match: {schema: "iglu:com.acme/user/jsonschema/0-0-1"}
    to: "iglu:com.acme/user/jsonschema/1-0-0"
  - match: {schema: "com.acme/signup/jsonschema/1-0-0"}
    to: "iglu:com.acme/signup/jsonschema/1-0-0"
  - match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}
    where: {app_id: ios, platform: [mob, tv]}
    fix: [{set: age, value: 1, when: invalid}]
  - match: {schema: "iglu:com.acme/user/jsonschema/1-*-*"}
    to: "iglu:com.acme/user/jsonschema/1-0-0"
    fix: [{set: age, value: 2, when: invalid}]
  - match: {source: atomic_field}
    fix:
      - {cast: ti_quantity}
      - {cast: doc_width, round: down}
      - {cast: doc_height, round: down}
      - {cast: pp_yoffset_max, round: nearest, if: {app_id: shop}}
