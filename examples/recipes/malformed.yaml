rules:
  - match: {schema: "com.example/user/jsonschema/1.0.0"}
    to: "iglu:com.example/user/jsonschema/1-0-0"
    examples:
      - {data: {user_id: 7}, expect: {user_id: 7}}
  - match: {schema: "iglu:com.example/user/jsonschema/1-0-0"}
