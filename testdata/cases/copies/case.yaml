# Failed rows that are equal in every column. Where rows have no id they share a hash, and must not be aggregated together.
schemas:
  item/1-0-0: {type: object, properties: {n: {type: integer}}}
anchors:
  - &same_times {collector_tstamp: "2026-03-08T12:00:00Z", etl_tstamp: "2026-03-08T12:00:01Z"}
  - &repairable {atomic: *same_times, entities: [{item/1-0-0: {n: 0}}, {item/1-0-0: {n: "1"}}, {item/1-0-0: {n: "1"}}]}
  - &unrepairable {atomic: *same_times, entities: [{item/1-0-0: {n: one}}]}
  - &wrapped {atomic: *same_times, wrapped_entities: [{schema: "iglu:com.acme/item/jsonschema/1-0-0", data: {n: 2}, extra: 1}]}
events:
  - {name: original, <<: *repairable, mended: {entities: [{item/1-0-0: {n: 0}}, {item/1-0-0: {n: 1}}, {item/1-0-0: {n: 1}}]}}
  - {name: second copy, copy_of: original, <<: *repairable, duplicate: true}
  - {name: third copy, copy_of: original, <<: *repairable, duplicate: true}
  - {name: held original, <<: *unrepairable, held: type at n}
  - {name: held copy, copy_of: held original, <<: *unrepairable, held: type at n}
  - {name: wrapper, <<: *wrapped, mended: {entities: [{item/1-0-0: {n: 2}}]}}
  - {name: copy of the wrapper, copy_of: wrapper, <<: *wrapped, duplicate: true}
  - {name: no copy, <<: *repairable, mended: {entities: [{item/1-0-0: {n: 0}}, {item/1-0-0: {n: 1}}, {item/1-0-0: {n: 1}}]}}
