rules:
  - match: {schema: "iglu:com.example/user/jsonschema/1-0-0"}
    fix:
      - {split: tags, separator: ";"}
      - {trim: country}
      - {upper: country}
    examples:
      - data: {user_id: 7, tags: "new; vip", country: " gb"}
        expect: {user_id: 7, tags: [new, vip], country: GB}
