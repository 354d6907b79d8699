# The good table has never seen these schemas' columns and fields.
add_columns: true
except: [trino, athena] # version 434 cannot add a field inside an array; see add-event-fields
schemas:
  fresh/1-0-0:
    type: object
    required: [orderId]
    properties:
      orderId: {type: string}
      total: {type: number, multipleOf: 0.01, minimum: 0, maximum: 9999}
      lines: {type: array, items: {type: object, properties: {at: {type: string, format: date-time}, extra: {type: object}}}}
  item/1-0-0: {type: object, properties: {n: {type: integer}, inner: {type: object, properties: {b: {type: string}}}}}
  item/1-0-1:
    type: object
    properties: {added: {type: boolean}, n: {type: integer}, inner: {type: object, properties: {a: {type: string}, b: {type: string}}}}
  only_failed/1-0-0: {type: object, properties: {a: {type: string}}}
unpublished: [fresh/1-0-0, item/1-0-1]
good:
  lacks: [unstruct_event_com_acme_fresh_1, contexts_com_acme_item_1.added, contexts_com_acme_item_1.inner.a, contexts_com_acme_only_failed_1]
events:
  - name: a row from before the change
    entities: [{item/1-0-0: {n: 1, inner: {b: b}}}]
  - name: a new column
    event: {fresh/1-0-0: {orderId: o1, total: 12.5, lines: [{at: "2026-01-02T03:04:05Z", extra: {k: v}}]}}
    mended: {}
  - name: new fields
    entities: [{item/1-0-0: {n: 1}}, {item/1-0-1: {added: true, n: 2, inner: {a: a, b: b}}}]
    mended: {}
  - name: a column that only the failed table had
    entities: [{only_failed/1-0-0: {a: a}}, {item/1-0-1: {n: 2}}]
    mended: {}
