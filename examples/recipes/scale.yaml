rules:
  - match: {schema: "iglu:com.example/order/jsonschema/1-0-0"}
    where: {app_id: ios}
    fix: [{scale: total, factor: 0.01, if: {currency: [EUR, USD]}}]
    examples:
      - data: {id: A1, total: 1999, currency: EUR}
        expect: {id: A1, total: 19.99, currency: EUR}
      - data: {id: A1, total: 1999, currency: JPY}
        expect: {held: maximum}
