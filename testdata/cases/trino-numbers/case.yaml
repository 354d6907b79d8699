# Trino's JSON functions read a fraction as a double, and print it as Java does.
only: [trino, athena]
schemas:
  numbers/1-0-0:
    type: object
    properties:
      any: {}
      long: {type: integer}
      real: {type: number}
      wide: {type: number, multipleOf: 0.01, minimum: 0, maximum: 1e20}
      text: {type: string}
      at: {type: string, format: date-time}
unpublished: [numbers/1-0-0]
payloads:
  - entity: numbers/1-0-0
    each:
      - {as_is: {any: [12345678.9, 0.0001, 1e-7, 123456789012345678901234567890123456789012], wide: 12345678.91, real: 12345678.9}}
      - {sent: {any: 123456.7890123456789}, held: multipleOf}
      - {sent: {any: 2e23}, held: multipleOf}
      - {sent: {any: 1e-999}, held: multipleOf}
      - {as_is: {any: Infinity}}
      - {as_is: {text: "1e999"}}
      - {sent: {wide: 12345678901234567.89}, held: multipleOf}
      - {sent: {wide: 99999999999999.99}, held: multipleOf}
      - {sent: {long: "1e99999999"}, held: type at long}
      - {sent: {text: 12345678.9}, want: {text: "12345678.9"}}
      - {sent: {text: -0.0001}, want: {text: "-0.0001"}}
      - {sent: {text: 1e-9}, held: type at text}
      - {as_is: {at: "2026-01-02T03:04:05-14:00"}}
      - {sent: {at: "2026-01-02T03:04:05+15:00"}, held: format at at}
