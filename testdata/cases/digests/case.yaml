# Enrich validates what a script has set after hashing it, so some failures hold digests.
anchors: [&hex {$repeat: [f, 64]}]
schemas:
  user/1-0-0: &user
    type: object
    properties:
      email: {type: string}
      note: {type: string}
      age: {type: integer}
      contacts: {type: array, items: {type: object, properties: {phone: {type: string}, id: {type: string}}}}
  kept/1-0-0: *user
  hashed/1-0-0: *user
  lookup/1-0-0: *user
events:
  - name: nothing tells whether a script set the entity
    script_entities: [&invalid {user/1-0-0: {email: a@example.com, age: "3"}}]
    held: ambiguous_pii
  - name: a digest in an array's item
    script_entities: [{user/1-0-0: {contacts: [{}, {phone: "1"}], age: "3"}}]
    held: ambiguous_pii
  - name: clear text of a digest's form is as undecided
    entities: [&hex_invalid {user/1-0-0: {email: *hex, age: "3"}}]
    held: ambiguous_pii
  - name: a digest's form where no PII rule applies
    entities: [{user/1-0-0: {email: a@example.com, note: *hex, contacts: [{id: *hex}], age: "3"}}]
    mended: {entities: [{user/1-0-0: {email: a@example.com, note: *hex, contacts: [{id: *hex}], age: 3}}]}
  - name: Enrich before 6.4.0 validates once
    atomic: {v_etl: enrich-6.3.1}
    entities: [*hex_invalid]
    mended: {entities: [&hex_valid {user/1-0-0: {email: *hex, age: 3}}]}
  - name: an item of a failed wrapper is clear text
    wrapped_entities: [{schema: "iglu:com.acme/user/jsonschema/1-0-0", data: {email: *hex, age: 3}, extra: 1}]
    mended: {entities: [*hex_valid]}
  - name: the rule keeps digests
    script_entities: [{kept/1-0-0: {email: a@example.com, age: "3"}}]
    mended: {entities: [{kept/1-0-0: {email: a@example.com, age: 3}}]}
  - name: a rule that keeps digests hashes other text
    entities: [{kept/1-0-0: {email: a@example.com, age: "3"}}]
    mended: {entities: [{kept/1-0-0: {email: a@example.com, age: 3}}]}
  - name: the rule hashes digests
    entities: [{hashed/1-0-0: {email: *hex, age: "3"}}]
    mended: {entities: [{hashed/1-0-0: {email: *hex, age: 3}}]}
  - name: evidence overrules the rule
    mishaps: [{id: weather}]
    script_entities: [{hashed/1-0-0: {email: a@example.com, age: "3"}}]
    mended: {entities: [{hashed/1-0-0: {email: a@example.com, age: 3}}]}
  - name: after a derived entity's failure
    derived: [{lookup/1-0-0: {age: x}}]
    script_entities: [*invalid]
    mended: {derived: [], entities: [&valid {user/1-0-0: {email: a@example.com, age: 3}}]}
  - name: after an atomic length failure
    atomic: {page_title: {$repeat: [t, 2001]}}
    script_entities: [*invalid]
    mended: {atomic: {page_title: {$repeat: [t, 2000]}}, entities: [*valid]}
  - name: a later enrichment failure proves nothing
    mishaps: [{id: weather}]
    entities: [*hex_invalid]
    held: ambiguous_pii
  - name: an event with a name has passed the first validation
    event: *valid
    script_event: *invalid
    mended: {event: *valid}
  - name: an event with no name has not
    event: *hex_invalid
    mended: {event: *hex_valid}
  - name: a script sets an event on a page view
    script_event: *invalid
    held: ambiguous_pii
