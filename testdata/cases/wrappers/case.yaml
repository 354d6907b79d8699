# A wrapper in the other wrapper's position. What it holds is never stored unvalidated or unhashed.
add_columns: true
schemas:
  user/1-0-0: &user {type: object, properties: {email: {type: string}, age: {type: integer}}}
  signup/1-0-0: *user
events:
  - name: the entities' wrapper as the event
    unstruct: '{"schema": "iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1",
      "data": [{"schema": "iglu:com.acme/user/jsonschema/1-0-0", "data": {"email": "a@example.com"}}]}'
    unmatched: true
  - name: the entities' wrapper as the event, with one envelope
    unstruct: '{"schema": "iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1",
      "data": {"schema": "iglu:com.acme/user/jsonschema/1-0-0", "data": {"email": "a@example.com"}}}'
    unmatched: true
  - name: the event's wrapper as the entities
    contexts: '{"schema": "iglu:com.snowplowanalytics.snowplow/unstruct_event/jsonschema/1-0-0",
      "data": {"schema": "iglu:com.acme/signup/jsonschema/1-0-0", "data": {"email": "a@example.com"}}}'
    unmatched: true
  - name: the entities' wrapper inside a failed event wrapper
    wrapped_event:
      schema: "iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1"
      data: [{schema: "iglu:com.acme/user/jsonschema/1-0-0", data: {email: a@example.com}}]
      extra: 1
    unmatched: true
  - name: the entities' wrapper with one envelope and no array
    contexts: '{"schema": "iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1",
      "data": {"schema": "iglu:com.acme/user/jsonschema/1-0-0", "data": {"email": "a@example.com"}}}'
    mended: {entities: [{user/1-0-0: {email: a@example.com}}]}
  - name: the event in its own wrapper
    wrapped_event: {schema: "iglu:com.acme/signup/jsonschema/1-0-0", data: {email: a@example.com}, extra: 1}
    mended: {event: {signup/1-0-0: {email: a@example.com}}}
