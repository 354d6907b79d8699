rules:
  - match: {schema: "iglu:com.example/order/jsonschema/1-0-0"}
    fix: [{set: user_id, entity: "iglu:com.example/user/jsonschema/1-*-*", from: user_id, when: invalid}]
    examples:
      - data: {id: A1, user_id: undefined}
        entities: [{schema: "iglu:com.example/user/jsonschema/1-0-0", data: {user_id: 7}}]
        expect: {id: A1, user_id: 7}
      - data: {id: A1, user_id: undefined}
        expect: {held: type}
