# A union of keys after ".." selects only in objects that have them all.
schemas:
  pair/1-0-0:
    type: object
    additionalProperties: false
    properties:
      n: {type: integer}
      a: {type: string}
      b: {type: string}
      inner: {type: object, additionalProperties: false, properties: {a: {type: string}, b: {type: string}}}
payloads:
  - entity: pair/1-0-0
    each:
      - {sent: {n: "1", a: x, b: y, inner: {a: z}}, want: {n: 1, a: x, b: y, inner: {a: z}}}
      - {sent: {n: "1", inner: {a: x, b: y}}, want: {n: 1, inner: {a: x, b: y}}}
      - {sent: {n: "1", b: y}, want: {n: 1, b: y}, stored: {contexts_com_acme_pair_1: [{_schema_version: 1-0-0, n: 1, b: y}]}}
      - {sent: {n: "1", "#note": text}, want: {n: 1, "#note": text}}
      - {sent: {n: "1", "#note": {a: x, b: y}}, held: additionalProperties} # the search cannot follow it
