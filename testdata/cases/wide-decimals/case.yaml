# The BigQuery Loader makes a NUMERIC column, with 29 integer digits, for any scale up to 9.
only: [bigquery]
add_columns: true
schemas:
  invoice/1-0-0:
    type: object
    properties:
      amount: {type: number, multipleOf: 0.01, minimum: -100000000000000000000000000000000, maximum: 100000000000000000000000000000000}
      units: {type: integer, minimum: 0, maximum: 100000000000000000000000000000000}
unpublished: [invoice/1-0-0]
good:
  lacks: [contexts_com_acme_invoice_1]
payloads:
  - entity: invoice/1-0-0
    each:
      - {as_is: {amount: 12.25, units: 9000000000000000001}}
      - {sent: {amount: 1e30}, held: maximum at amount}
      - {sent: {amount: -1e30}, held: maximum at amount}
