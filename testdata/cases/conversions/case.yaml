# JSON as text, lists as text or as objects, flags, local times, units and letter case, as trackers really send them.
schemas:
  order/1-0-0:
    type: object
    properties:
      address: {type: object, properties: {city: {type: string}, zip: {type: [string, "null"]}, lat: {type: number}, more: {}}}
      brands: {type: array, items: {type: object, properties: {n: {type: integer}}}}
      isNew: {type: boolean}
      created_at: {type: string, format: date-time}
      created_ms: {type: integer}
      tags: {type: array, items: {type: string}}
      sizes: {type: array, items: {type: integer}}
      currency: {enum: [EUR, USD, JPY]}
      city: {type: string, pattern: "^[^A-Z]*$"}
      total: {type: number, maximum: 1000, multipleOf: 0.01}
  basket/1-0-0:
    type: object
    additionalProperties: false
    properties:
      version: {type: [integer, "null"]}
      label: {type: string}
      miles: {type: number}
      lines:
        type: array
        items: {type: object, properties: {cents: {type: integer}, unit: {type: string}, codes: {type: array, items: {type: string}}}}
  device/1-0-0:
    type: object
    required: [previousSessionId]
    properties: {resolution: {type: string, maxLength: 20}, previousSessionId: {type: [string, "null"]}}
payloads:
  - entity: order/1-0-0
    each:
      # JSON text
      - {sent: '{"isNew": true, "address": {"city": "Oslo"}}', want: {isNew: true, address: {city: Oslo}}}
      - {sent: '{"address": "{\"city\": \"Oslo\"}", "isNew": 0}', want: {address: {city: Oslo}, isNew: false}}
      - {sent: {address: ' {"city": "Tromsø, \"N\"", "lat": 67.174118} '}, want: {address: {city: 'Tromsø, "N"', lat: 67.174118}}}
      - sent: {address: '{"zip": null, "city": "a,", "more": {"a": null, "b": null, "c": ["a,", ":null", null], "d": null}}'}
        want: {address: {zip: null, city: "a,", more: {a: null, b: null, c: ["a,", ":null", null], d: null}}}
      - {sent: "city=Oslo", held: type}
      - {sent: {address: "{city: Oslo}"}, held: type at address}
      - {sent: {address: '{"city": "Oslo"'}, held: type at address}
      - {sent: {address: '{"city": "Oslo"} and more'}, held: type at address}
      - {sent: {address: '{"city": "Oslo",}'}, held: type at address}
      - {sent: {address: '{"city": "Oslo", "city": "Bergen"}'}, held: type at address}
      - {sent: {address: '{"lat": NaN}'}, held: type at address}
      - {sent: {address: '{"lat": 1e999}'}, held: type at address}
      - {sent: {address: '["Oslo"]'}, held: type at address}
      - {sent: {address: '{"city": 7}'}, held: type at address.city}
      - {sent: {address: {$repeat: ['{"more":', 1, "[", 30000, "]", 30000, "}", 1]}}, held: type at address}
      # objects with indexes as keys
      - sent: {brands: {"0": {n: 0}, "1": {n: 1}, "10": {n: 10}, "11": {n: 11}, "2": {n: 2}, "3": {n: 3}, "4": {n: 4}, "5": {n: 5}, "6": {n: 6}, "7": {n: 7}, "8": {n: 8}, "9": {n: 9}}}
        want: {brands: [{n: 0}, {n: 1}, {n: 2}, {n: 3}, {n: 4}, {n: 5}, {n: 6}, {n: 7}, {n: 8}, {n: 9}, {n: 10}, {n: 11}]}
      - {sent: {tags: '{"1": "b", "0": "a"}'}, want: {tags: [a, b]}}
      - {sent: {tags: {}}, want: {tags: []}}
      - {sent: {tags: {"0": a, "2": c}}, held: type at tags}
      - {sent: {tags: {"1": a}}, held: type at tags}
      - {sent: {tags: {"0": a, "01": b}}, held: type at tags}
      - {sent: {tags: {"0": a, length: 1}}, held: type at tags}
      # flags
      - {sent: {isNew: 1}, want: {isNew: true}}
      - {sent: {isNew: "0"}, want: {isNew: false}}
      - {sent: {isNew: 2}, held: type at isNew}
      - {sent: {isNew: 0.5}, held: type at isNew}
      # local times
      - {sent: {created_at: "2026-03-02T01:30:00"}, want: {created_at: "2026-03-02T01:30:00+01:00"}}
      - {sent: {created_at: "2026-03-02 01:30:00.250"}, want: {created_at: "2026-03-02T01:30:00.250+01:00"}}
      - {sent: {created_at: "2026-03-02T01:30"}, want: {created_at: "2026-03-02T01:30:00+01:00"}}
      - {sent: {created_at: "2026-03-02T01:30:00Z", isNew: 1}, want: {created_at: "2026-03-02T01:30:00Z", isNew: true}}
      - {sent: {created_ms: "1970-01-01 00:00:01"}, want: {created_ms: 19801000}}
      - {sent: {created_at: "2026-02-30T01:30:00"}, held: format at created_at}
      - {sent: {created_at: "2026-03-02"}, held: format at created_at}
      # lists
      - {sent: {tags: "a,b,c"}, want: {tags: [a, b, c]}}
      - {sent: {tags: " a , \"b\",,"}, want: {tags: [a, '"b"', "", ""]}}
      - {sent: {tags: '["a","b"]'}, want: {tags: [a, b]}}
      - {sent: {tags: ""}, want: {tags: []}}
      - {sent: {tags: one}, want: {tags: [one]}}
      - {sent: {sizes: "38 | 40 |  42"}, want: {sizes: [38, 40, 42]}}
      - {sent: {sizes: "38 | XL"}, held: "type at sizes[*]"}
      - {sent: {tags: '["a","b"'}, held: type at tags}
      - {sent: {tags: '"[\"a\"]"'}, held: type at tags}
      # letter case and white space
      - {sent: {currency: "\u00a0 jpy\t\n", city: "ÅS Ж"}, want: {currency: JPY, city: "ås ж"}}
      - {sent: {currency: 7}, held: enum at currency}
      # units
      - {sent: {total: 1999, currency: EUR}, want: {total: 19.99, currency: EUR}}
      - {sent: {total: "100000", currency: " usd"}, want: {total: 1000, currency: USD}}
      - {sent: {total: -7, currency: eur}, want: {total: -0.07, currency: EUR}}
      - {sent: {total: 0, currency: eur}, want: {total: 0, currency: EUR}}
      - {sent: {total: 999, currency: jpy}, want: {total: 999, currency: JPY}}
      - {sent: {total: 1999, currency: JPY}, held: maximum at total}
      - {sent: {total: 1999}, held: maximum at total}
  - event: basket/1-0-0
    each:
      - sent: {lines: [{cents: 19.99, unit: major}, {cents: 5, unit: minor}, {cents: 1.1, unit: major}, {cents: 1.5e3, unit: major}, {unit: major}]}
        want: {lines: [{cents: 1999, unit: minor}, {cents: 5, unit: minor}, {cents: 110, unit: minor}, {cents: 150000, unit: minor}, {unit: minor}]}
      - {sent: {version: 2, old: x, lines: [{cents: 3, unit: major}]}, want: {version: 2, label: x, lines: [{cents: 3, unit: minor}]}}
      - {sent: {version: 1, old: x}, held: additionalProperties at old}
      - {sent: {lines: [{unit: minor, codes: [a, 0, none]}, {codes: [none]}]}, want: {lines: [{unit: minor, codes: [a]}, {codes: [none]}]}}
      - {sent: {broken: 1, miles: 26.2}, want: {miles: -42.1648128}}
      - {sent: {broken: 1, miles: -2.5e-7}, want: {miles: 0.000000402336}, except: [trino, athena]} # they hold a number under 1e-6
      # A value that is valid unscaled must not go in unscaled.
      - {sent: {broken: 1, miles: 0.12345678901234}, held: does_not_fit at miles}
      - {sent: {broken: 1, miles: 1e300}, held: does_not_fit at miles}
      - {sent: {broken: 1, lines: [{cents: 9223372036854775807, unit: major}]}, held: "does_not_fit at lines[*].cents"}
  - entity: device/1-0-0
    each:
      - {sent: {resolution: 411.42857142857144x914.2857142857143, previousSessionId: a}, want: {resolution: 411x914, previousSessionId: a}}
      - {sent: {resolution: 1x1}, want: {resolution: 1x1, previousSessionId: null}}
