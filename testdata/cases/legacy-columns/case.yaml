# BigQuery's legacy mode: a column for each version, no _schema_version, and JSON as text.
only: [bigquery]
legacy: true
good: {partitioned_by: collector_tstamp} # as the first loader made its tables
schemas:
  item/1-0-0: &item
    type: object
    properties:
      n: {type: integer}
      price: {type: number, multipleOf: 0.01, minimum: 0, maximum: 100}
      either: {type: [string, integer]}
      ratio: {type: number}
      amount: {type: [string, number]}
      open: {type: object}
      list: {type: array}
  item/1-0-1: *item
payloads:
  - entity: item/1-0-1
    each:
      - sent: {n: "1", price: 1.25, either: text, open: {a: 1}, list: [1, b]}
        want: {n: 1, price: 1.25, either: text, open: {a: 1}, list: [1, b]}
        stored: {contexts_com_acme_item_1_0_1: [{n: 1, price: 1.25, either: text, open: '{"a":1}', list: '[1,"b"]'}]}
      - {sent: {n: "1", ratio: 67.174118, either: "123456789012345678901"}, want: {n: 1, ratio: 67.174118, either: "123456789012345678901"}}
      - {sent: {n: "1", amount: 67.174118}, want: {n: 1, amount: 67.174118}}
      - {sent: {n: "1", list: [123456789012345678901]}, held: any} # parsing would round these two
      - {sent: {n: "1", list: [0.123456789012345678]}, held: any}
      - {sent: {n: one}, held: type at n}
  - event: item/1-0-0
    each:
      - {sent: {n: "1", either: 2}, want: {n: 1, either: 2}, stored: {unstruct_event_com_acme_item_1_0_0: {n: 1, either: "2"}}}
events:
  - name: siblings of both versions
    entities: [{item/1-0-0: {n: 1}}, {item/1-0-1: {n: 2}}, {item/1-0-0: {n: "3"}}]
    mended: {entities: [{item/1-0-0: {n: 1}}, {item/1-0-1: {n: 2}}, {item/1-0-0: {n: 3}}]}
  - {name: good, entities: [{item/1-0-0: {n: 1}}]}
  - {name: already there, copy_of: good, entities: [{item/1-0-0: {n: "1"}}], duplicate: true}
  - name: collected before the partitions that are searched for duplicates
    atomic: {collector_tstamp: "2025-10-01T00:00:00Z"}
    entities: [{item/1-0-0: {n: "1"}}]
    held: before_lookback
