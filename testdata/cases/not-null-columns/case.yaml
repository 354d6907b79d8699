# NOT NULL columns that a rule fills. The failed table has the entity's column, and lacks the event's.
good: {not_null: [unstruct_event_com_acme_order_1, contexts_com_acme_user_1]}
schemas:
  order/1-0-0: &plain {type: object, properties: {n: {type: integer}}}
  user/1-0-0: *plain
events:
  - name: rules fill both
    event: {order/1-0-0: {n: "1"}}
    entities: [{user/1-0-0: {n: "2"}}]
    mended: {event: {order/1-0-0: {n: 1}}, entities: [{user/1-0-0: {n: 2}}]}
  - name: a valid entity fills one
    event: {order/1-0-0: {n: "1"}}
    entities: [{user/1-0-0: {n: 2}}]
    mended: {event: {order/1-0-0: {n: 1}}}
  - name: nothing fills the event's column
    entities: [{user/1-0-0: {n: "2"}}]
    held: required at unstruct_event_com_acme_order_1
  - name: nothing fills the entity's column
    except: [bigquery] # it stores an empty array
    event: {order/1-0-0: {n: "1"}}
    held: required at contexts_com_acme_user_1
