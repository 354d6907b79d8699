rules:
  - match: {schema: "iglu:com.example/order/jsonschema/1-0-0"}
    fix:
      - {cast: $}
      - {cast: items}
      - {cast: paid}
      - {cast: placed_at, offset: "+01:00"}
    examples:
      - data: '{"id": "A1", "paid": 1, "placed_at": "2026-03-02 01:30:00"}'
        expect: {id: A1, paid: true, placed_at: "2026-03-02T01:30:00+01:00"}
      - data: {id: A1, items: {"0": {sku: hat}, "1": {sku: cap}}}
        expect: {id: A1, items: [{sku: hat}, {sku: cap}]}
      - data: {id: A1, items: {"0": {sku: hat}, "2": {sku: cap}}}
        expect: {held: type}
