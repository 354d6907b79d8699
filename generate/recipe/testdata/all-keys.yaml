# Every key that a recipe can have.
where: {app_id: [web, ios], platform: mob, sql: "user_id IS NOT NULL"}
rules:
  - match: {schema: "iglu:com.example/user/jsonschema/2-*-*", type: Validation, source: contexts, keyword: type, path: "tags[*]"}
    to: iglu:com.example/user/jsonschema/2-0-0
    as: entity
    otherwise: discard
    pii: target
    unchecked: [pattern]
    fix: &shared
      - {rename: "items[*].Sku", to: "items[*].sku"}
      - {remove: '["odd.key"]'}
      - {prune: $}
      - {set: country, value: null, when: invalid}
      - {set: a, from: b.c, when: missing}
      - {set: app, column: app_id}
      - {map: kind, values: {cell: mobile, 1: one, "1": text}}
      - {replace: phone, pattern: '(\d+) ', with: '\1'}
      - {cast: at, epoch: ms}
      - {cast: count, round: down}
      - truncate: tags[*]
        length: 10
      - {clamp: duration}
      - {split: tags, separator: ";", if: {kind: [a, null]}}
      - {scale: "items[*].price", factor: 1.0e-2, if: {"items[*].unit": cent, currency: EUR}}
      - {lower: a}
      - {upper: a}
      - {trim: a}
      - {cast: at, offset: "-00:00"}
      - {set: a, entity: "iglu:com.example/account/jsonschema/1-*-*", from: b.c}
      - sql: name
        expr: |
          upper(value)
    examples:
      - {data: {a: 1}, expect: {a: 2}, schema: "iglu:com.example/user/jsonschema/2-0-1", columns: {app_id: web}}
      - {data: {}, expect: {held: required}}
      - {data: [], expect: discarded}
  - match: {schema: "iglu:com.example/account/jsonschema/1-0-0"}
    fix: *shared
  - match: {type: "EnrichmentError: iab", source: user_ipaddress}
    discard: true
  - match: {schema: "iglu:com.snowplowanalytics.snowplow/atomic/jsonschema/1-0-0", path: vp}
    fix: {set: br_viewheight, value: 0}
  - match: {schema: com.example/user/jsonschema/2.0.0}
    to: iglu:com.example/user/jsonschema/2-0-0
  - match: {enrichment: unnamed}
    where: {app_id: [tv, ios], event: struct, sql: "se_value > 0"}
    discard: true
    fix_columns: [{set: se_label, from: se_action}]
    examples:
      - {data: {}, expect: discarded, expect_columns: {se_label: a}, entities: [{schema: "iglu:com.example/user/jsonschema/2-0-0", data: {}}]}
