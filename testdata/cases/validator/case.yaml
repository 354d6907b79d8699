# Where Enrich's validator departs from draft 4, and how reasons name undeclared keys.
schemas:
  closed/1-0-0: &closed
    type: object
    additionalProperties: false
    properties: {n: {type: integer}, "#id": {type: integer}, full name: {type: string}}
  pruned/1-0-0: *closed
  typed/1-0-0:
    type: object
    properties: {n: {type: integer}}
    patternProperties: {"^#x": {type: boolean}}
    additionalProperties: {type: integer}
  patterned/1-0-0: {type: object, properties: {n: {type: integer}}, patternProperties: {"^x": {}}, additionalProperties: false}
  nullable/1-0-0:
    type: object
    nullable: true
    properties:
      n: {type: integer}
      text: {type: string}
      listed: {type: string, enum: [a]}
      own: {type: string, enum: [a], nullable: true}
      either: {nullable: true, anyOf: [{enum: [a]}, {enum: [b]}]}
      one: {nullable: true, oneOf: [{type: string}, {type: integer}]}
      other: {nullable: true, not: {type: string}}
      inner: {type: object, properties: {text: {type: string}}}
payloads:
  - entity: closed/1-0-0
    each:
      - {sent: {n: "1", "#a": 1, "#b.c": 2}, want: {n: 1, "#a": 1, "#b.c": 2}}
      - {sent: {n: "1", "#a": 1, z: 1}, held: additionalProperties at z}
      - {sent: {n: "1", "#a": 1, "!": 1}, held: additionalProperties at <masked>}
      - {sent: {n: "1", "#a.b": 1, "#c": 1, z.z: 1}, held: additionalProperties at <masked>}
      - {sent: {"#id": x}, held: type}
      - {sent: {ann@example.com: 1}, held: additionalProperties at <masked>}
      - {sent: {Ann Smith: 1}, held: additionalProperties at <masked>}
      - {sent: {tel_5550100: 1}, held: additionalProperties at <masked>}
      - {sent: {full name: 1}, held: 'type at ["full name"]'}
  - entity: pruned/1-0-0
    each:
      - {sent: {n: 1, "#a": 1, z: 1}, want: {n: 1, "#a": 1}}
  - entity: typed/1-0-0
    each:
      - {sent: {n: "1", "#a": text}, want: {n: 1, "#a": text}}
      - {sent: {n: "1", "#x": text}, held: type}
      - {sent: {n: "1", a: text}, held: type}
  - entity: patterned/1-0-0
    each:
      - {sent: {n: "1", "#a": 1}, want: {n: 1, "#a": 1}}
      - {sent: {n: "1", "#a": 1, z: 1}, held: additionalProperties at z}
  - entity: nullable/1-0-0
    each: # the Snowflake loader strips null members from the failure
      - {sent: {n: "1", text: null, own: null, inner: null}, want: {n: 1, text: null, own: null, inner: null}}
      - {sent: {listed: null}, held: enum at listed, except: [snowflake]}
      - {sent: {either: null}, held: anyOf at either, except: [snowflake]}
      - {sent: {one: null}, held: oneOf at one, except: [snowflake]}
      - {sent: {other: null}, held: not at other, except: [snowflake]}
      - {sent: {inner: {text: null}}, held: type at inner.text, except: [snowflake]}
