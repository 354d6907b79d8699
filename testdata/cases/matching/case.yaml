# Rules that match by enrichment, by a malformed URI or by their own where; and fractions in atomic columns.
schemas:
  user/1-0-0: &user {type: object, properties: {email: {type: string}, age: {type: integer}}}
  signup/1-0-0: *user
events:
  - name: a page URL with two fragments
    atomic: {page_url: "https://example.com/#a#b"}
    mishaps: [{field: page_url, value: "https://example.com/#a#b"}]
    mended: {}
  - {name: a failed API lookup, mishaps: [{id: api-request}], unmatched: true}
  - {name: an id that starts with the rule's, mishaps: [{id: sql-query}], unmatched: true}
  - {name: the rule's id, mishaps: [{id: sql}], mended: {}}

  - name: no scheme, beside a valid entity
    wrapped_entities:
      - {schema: "com.acme/user/jsonschema/1-0-0", data: {email: a@example.com, age: "7"}}
      - {schema: "iglu:com.acme/user/jsonschema/1-0-0", data: {email: b@example.com}}
    mended: {entities: [{user/1-0-0: {email: a@example.com, age: 7}}, {user/1-0-0: {email: b@example.com}}]}
  - name: a version with dots
    wrapped_entities: [{schema: "iglu:com.acme/user/jsonschema/1.0.2", data: {age: 3}}]
    mended: {entities: [{user/1-0-0: {age: 3}}]}
  - name: a version that passes the wrapper's pattern and does not parse
    entities: [{user/1-0-0: {age: 1}}, {user/0-0-1: {email: a@example.com}}]
    mended: {entities: [{user/1-0-0: {age: 1}}, {user/1-0-0: {email: a@example.com}}]}
  - name: an event with no scheme
    wrapped_event: {schema: "com.acme/signup/jsonschema/1-0-0", data: {age: 3}}
    mended: {event: {signup/1-0-0: {age: 3}}}
  - name: an event with no scheme and no wrapper
    unstruct: '{"schema": "com.acme/signup/jsonschema/1-0-0", "data": {"age": 3}}'
    mended: {event: {signup/1-0-0: {age: 3}}}
  - name: a malformed URI that no rule names, beside one that a rule does
    wrapped_entities: [{schema: "iglu:com.acme/user/jsonschema/1.0.2", data: {}}, {schema: "iglu:com.acme/user/jsonschema/1.0.3", data: {}}]
    held: unmatched
  - {name: a wildcard matches no malformed version, entities: [{user/1-0-00: {}}], unmatched: true}
  - {name: a malformed URI with no data, wrapped_entities: [{schema: "com.acme/user/jsonschema/1-0-0"}], held: type}

  - {name: both conditions hold, atomic: {app_id: ios, platform: mob}, entities: [{user/1-0-0: {age: x}}], mended: {entities: [{user/1-0-0: {age: 1}}]}}
  - {name: only the file's holds, atomic: {app_id: ios}, entities: [{user/1-0-0: {age: x}}], mended: {entities: [{user/1-0-0: {age: 2}}]}}
  - {name: only the rule's holds, atomic: {app_id: ios, platform: tv}, entities: [{user/1-0-0: {age: x}}], unmatched: true}

  - {name: a whole quantity with a point, params: {ti_qu: "2.0"}, mended: {params: {ti_qu: "2"}}, stored: {ti_quantity: 2}}
  - {name: a fractional quantity, params: {ti_qu: "2.5"}, held: type at ti_quantity}
  - {name: a fractional size, params: {ds: 1280x2400.25}, mended: {params: {ds: 1280x2400}}, stored: {doc_width: 1280, doc_height: 2400}}
  - {name: a size from a zoomed page, params: {ds: 411.42857142857144x914.2857142857143}, mended: {params: {ds: 411x914}}}
  - {name: a fractional offset, params: {pp_may: "-12.5"}, mended: {params: {pp_may: "-13"}}}
  - {name: a fractional offset in another app, atomic: {app_id: blog}, params: {pp_may: "12.5"}, held: type at pp_yoffset_max}
