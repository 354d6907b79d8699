rules:
  - match: {schema: "iglu:com.acme/order/jsonschema/1-0-0"}
    fix:
      - {cast: $}
      - {cast: address}
      - {cast: brands}
      - {cast: isNew}
      - {cast: created_at, offset: "+01:00"}
      - {cast: created_ms, offset: "-05:30", epoch: ms}
      - {split: tags}
      - {cast: tags}
      - {split: sizes, separator: " | "}
      - {trim: currency}
      - {upper: currency}
      - {lower: city}
      - {scale: total, factor: 0.01, if: {currency: [EUR, USD]}}
  - match: {schema: "iglu:com.acme/basket/jsonschema/1-0-0"}
    fix:
      - {scale: "lines[*].cents", factor: 100, if: {"lines[*].unit": major, version: [1, null]}}
      - {set: "lines[*].unit", value: minor, if: {"lines[*].unit": major}}
      - {remove: "lines[*].codes[*]", if: {"lines[*].codes[*]": [none, 0], "lines[*].unit": minor}}
      - {scale: miles, factor: -1.609344}
      - {rename: old, to: label, if: {version: 2}}
      - {remove: broken}
  - match: {schema: "iglu:com.acme/device/jsonschema/1-0-0"}
    fix:
      - {replace: resolution, pattern: '\.\d+', with: ''}
      - {set: previousSessionId, value: null, when: missing}
