rules:
  - match: {enrichment: currency-conversion}
    discard: true
    fix_columns: [{set: tr_total_base, from: tr_total, if: {tr_currency: EUR}}]
    examples:
      - data: {}
        columns: {tr_total: 19.99, tr_currency: EUR}
        expect: discarded
        expect_columns: {tr_total_base: 19.99}
