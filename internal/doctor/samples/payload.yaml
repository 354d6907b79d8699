rules:
  - match: {schema: "iglu:com.example/snowmend_doctor/jsonschema/1-0-0"}
    as: entity
    fix:
      - {cast: id}
      - {rename: "items[*].SKU", to: "items[*].sku"}
      - {cast: "items[*].price"}
      - {truncate: "items[*].tags[*]"}
      - {prune: items}
