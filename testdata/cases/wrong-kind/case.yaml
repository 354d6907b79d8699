# With a connection, the failures overrule a wrong "as".
schemas:
  user/1-0-0: &plain {type: object, properties: {n: {type: integer}}}
  idle/1-0-0: *plain
events:
  - {name: valid, entities: [{idle/1-0-0: {n: 1}}]}
  - name: an entity
    entities: [{user/1-0-0: {n: "2"}}]
    mended: {entities: [{user/1-0-0: {n: 2}}]}
