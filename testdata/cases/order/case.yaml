# Repaired entities follow their valid siblings in the order sent, whichever rule took them; array items keep theirs at any depth.
schemas:
  item/1-0-0: &item {type: object, properties: {n: {type: integer}}}
  item/1-0-1: *item
  tree/1-0-0: {type: object, properties: {n: {type: integer}, items: {type: array, items: {type: object, properties: {n: {type: integer}, items: {type: array, items: {type: object, properties: {n: {type: integer}, items: {type: array, items: {type: object, properties: {n: {type: integer}, items: {type: array, items: {type: object, properties: {n: {type: integer}, items: {type: array, items: {type: object, properties: {n: {type: integer}}}}}}}}}}}}}}}}}}
payloads:
  - entity: tree/1-0-0
    each:
      - sent: {n: 5, items: [{n: 4, items: [{n: 3, items: [{n: 2, items: [{n: 1, items: [{n: 7}, {n: "3"}]}, {n: 0, items: []}, {n: 0}, {n: 12}]}, {n: 0, items: []}, {n: 0}, {n: 13}]}, {n: 0, items: []}, {n: 0}, {n: 14}]}, {n: 0, items: []}, {n: 0}, {n: 15}]}
        want: {n: 5, items: [{n: 4, items: [{n: 3, items: [{n: 2, items: [{n: 1, items: [{n: 7}, {n: 3}]}, {n: 0, items: []}, {n: 0}, {n: 12}]}, {n: 0, items: []}, {n: 0}, {n: 13}]}, {n: 0, items: []}, {n: 0}, {n: 14}]}, {n: 0, items: []}, {n: 0}, {n: 15}]}
      - sent: {n: 5, items: [{n: 4, items: [{n: 3, items: [{n: 2, items: [{n: 1, items: [{n: 7}, {n: three}]}, {n: 0, items: []}, {n: 0}, {n: 12}]}, {n: 0, items: []}, {n: 0}, {n: 13}]}, {n: 0, items: []}, {n: 0}, {n: 14}]}, {n: 0, items: []}, {n: 0}, {n: 15}]}
        held: "type at items[*].items[*].items[*].items[*].items[*].n"
  - event: tree/1-0-0
    each:
      - sent: {n: 5, items: [{n: 4, items: [{n: 3, items: [{n: 2, items: [{n: 1, items: [{n: 7}, {n: "4"}]}, {n: 0, items: []}, {n: 0}, {n: 12}]}, {n: 0, items: []}, {n: 0}, {n: 13}]}, {n: 0, items: []}, {n: 0}, {n: 14}]}, {n: 0, items: []}, {n: 0}, {n: 15}]}
        want: {n: 5, items: [{n: 4, items: [{n: 3, items: [{n: 2, items: [{n: 1, items: [{n: 7}, {n: 4}]}, {n: 0, items: []}, {n: 0}, {n: 12}]}, {n: 0, items: []}, {n: 0}, {n: 13}]}, {n: 0, items: []}, {n: 0}, {n: 14}]}, {n: 0, items: []}, {n: 0}, {n: 15}]}
events:
  - name: two rules and a valid sibling
    entities: [{item/1-0-1: {n: "9"}}, {item/1-0-0: {n: "2"}}, {item/1-0-0: {n: 5}}, {item/1-0-1: {n: "1"}}, {item/1-0-0: {n: "8"}}]
    mended:
      entities: [{item/1-0-0: {n: 5}}, {item/1-0-1: {n: 9}}, {item/1-0-0: {n: 2}}, {item/1-0-1: {n: 1}}, {item/1-0-0: {n: 8}}]
  - name: the items of a failed wrapper, and then a derived entity
    wrapped_entities:
      - {schema: "iglu:com.acme/item/jsonschema/1-0-0", data: {n: 9}, extra: 1}
      - {schema: "iglu:com.acme/item/jsonschema/1-0-0", data: {n: 3}}
      - {schema: "iglu:com.acme/item/jsonschema/1-0-0", data: {n: 6}}
    derived: [{item/1-0-0: {n: "1"}}]
    mended: {entities: [{item/1-0-0: {n: 9}}, {item/1-0-0: {n: 3}}, {item/1-0-0: {n: 6}}, {item/1-0-0: {n: 1}}], derived: []}
