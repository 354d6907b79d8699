# Casts that would be valid, and wrong.
schemas:
  item/1-0-0:
    type: object
    properties:
      number: {type: number}
      whole: {type: integer}
      text: {type: string}
      latitude: {type: number, multipleOf: 0.0000001, minimum: -90, maximum: 90}
      tags: {type: array, items: {type: string}}
payloads:
  - entity: item/1-0-0
    each:
      - {sent: {number: "67.174118"}, want: {number: 67.174118}} # BigQuery's JSON text is 67.17411800000001
      - {sent: {text: 67.174118}, want: {text: "67.174118"}}
      - {sent: {text: 0.30000000000000004}, want: {text: "0.30000000000000004"}, except: [snowflake]}
      - {sent: {text: 9007199254740993}, want: {text: "9007199254740993"}}
      - {sent: {whole: "9007199254740993", latitude: 67.174118}, want: {whole: 9007199254740993, latitude: 67.174118}}
      - {sent: {tags: a b}, want: {tags: [a b]}}
      - {sent: {tags: "a,b,c"}, held: type at tags}
      - {sent: {tags: "a|b"}, held: type at tags}
      - {sent: {tags: '["a","b"]'}, want: {tags: [a, b]}}
      - {sent: {tags: ' {"a":1}'}, held: type at tags}
