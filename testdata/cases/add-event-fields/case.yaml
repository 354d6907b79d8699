# The additions that need no field inside an array: new columns, and new fields of an event.
add_columns: true
only: [duckdb, trino]
schemas:
  fresh/1-0-0:
    type: object
    properties:
      order: {type: number, multipleOf: 0.01, minimum: 0, maximum: 9999}
      lines: {type: array, items: {type: object, properties: {at: {type: string, format: date-time}, extra: {type: object}}}}
  item/1-0-0: {type: object, properties: {inner: {type: object, properties: {b: {type: string}}}}}
  item/1-0-1: {type: object, properties: {added: {type: boolean}, inner: {type: object, properties: {a: {type: string}, b: {type: string}}}}}
unpublished: [fresh/1-0-0, item/1-0-1]
good:
  lacks: [contexts_com_acme_fresh_1, unstruct_event_com_acme_item_1.added, unstruct_event_com_acme_item_1.inner.a]
events:
  - name: a row from before the change
    event: {item/1-0-0: {inner: {b: b}}}
  - name: a new column
    entities: [{fresh/1-0-0: {order: 12.5, lines: [{at: "2026-01-02T03:04:05Z", extra: {k: v}}]}}]
    mended: {}
  - name: new fields
    event: {item/1-0-1: {added: true, inner: {a: a, b: b}}}
    mended: {}
