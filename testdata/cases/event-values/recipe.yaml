rules:
  - match: {enrichment: currency-conversion}
    discard: true
    fix_columns:
      - {set: tr_total_base, from: tr_total, when: missing, if: {tr_currency: EUR}}
      - {set: base_currency, value: EUR, if: {tr_currency: EUR}}
  - match: {source: atomic_field, path: tr_tt}
    fix: [{replace: tr_total, pattern: ",", with: "."}]
  - match: {schema: "iglu:com.acme/note/jsonschema/1-0-0"}
    fix: [{cast: n}]
    fix_columns:
      - {scale: se_value, factor: 10}
      - {upper: tr_currency}
      - {remove: page_title}
      - {set: geo_country, column: se_label}
      - {set: true_tstamp, from: dvce_sent_tstamp}
      - {set: user_id, from: se_property, when: missing}
      - {set: user_id, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: email, when: missing}
      - {set: domain_userid, from: user_id}
  - match: {schema: "iglu:com.acme/order/jsonschema/1-0-0"}
    fix:
      - {set: userId, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: userId, when: missing}
      - {set: email, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: email, when: missing}
      - {set: name, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: name}
      - {set: profile, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: profile}
      - {set: "lines[*].city", entity: "iglu:com.acme/user/jsonschema/1-0-1", from: profile.homeCity}
      - {set: code, entity: "iglu:com.acme/user/jsonschema/1-*-*", from: code}
      - {set: source, entity: "iglu:com.acme/note/jsonschema/1-0-0", from: $}
