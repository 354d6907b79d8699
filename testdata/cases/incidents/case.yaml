# Kinds of failure that Snowplow's users have reported in public.
schemas:
  error_context/1-0-0: {type: object, properties: {code: {type: string}}}
  env/1-0-0: {type: object, properties: {name: {type: string}}}
  env/1-1-0: {type: object, properties: {name: {type: string}, zone: {type: string}}}
  env/1-2-0: {type: object, properties: {build: {type: integer}, name: {type: string}, zone: {type: string}}}
  response/1-0-0: {type: object, properties: {status: {type: integer}, url: {type: string}}, required: [status]}
  response/1-0-1: {type: object, properties: {status: {type: [integer, "null"]}, url: {type: string}}, required: [status]}
  job/1-0-0: {type: object, properties: {details: {type: string, maxLength: 5}, duration: {type: integer, minimum: 0}}}
  profile/1-0-0:
    type: object
    properties:
      address: {type: object, properties: {city: {type: string}}, additionalProperties: false}
  product/1-0-0: {type: object, properties: {sku: {type: string}, quantity: {type: integer}}, required: [sku]}
  com.myCorp.v2/HTTPRequest/1-0-0:
    type: object
    properties: {address1: {type: string}, $price: {type: number}, 1st: {type: boolean}, HTTPStatus: {type: integer}}
unpublished: [env/1-2-0, com.myCorp.v2/HTTPRequest/1-0-0]
good:
  lengths: {page_referrer: 4096}
events:
  - name: a misspelt schema name
    entities: [{errors_context/1-0-0: {code: E1}}]
    mended: {entities: [{error_context/1-0-0: {code: E1}}]}
    stored: {contexts_com_acme_error_context_1: [{_schema_version: 1-0-0, code: E1}]}
  - name: a schema published nine days late
    days_ago: 9
    entities: [{env/1-2-0: {build: 4, name: prod, zone: eu}}]
    mended: {}
    stored: {contexts_com_acme_env_1: [{_schema_version: 1-2-0, build: 4, name: prod, zone: eu}]}
  - name: the same, before the window
    days_ago: 15
    entities: [{env/1-2-0: {name: prod}}]
    unmatched: true
  - name: the same, after the window
    days_ago: -1
    entities: [{env/1-2-0: {name: prod}}]
    unmatched: true
  - name: a null that the next version allows
    except: [trino, athena] # see relaxed-fields
    entities: [{response/1-0-0: {status: null, url: /a}}]
    mended: {entities: [{response/1-0-1: {status: null, url: /a}}]}
  - name: two violations in one payload
    event: {job/1-0-0: {details: too long, duration: -3}}
    mended: {event: {job/1-0-0: {details: too l, duration: 0}}}
    stored: {event_vendor: com.acme, event_name: job, event_format: jsonschema, event_version: 1-0-0}
  - name: two violations, one step
    atomic: {app_id: blog}
    event: {job/1-0-0: {details: too long, duration: -3}}
    held: minimum at duration
  - name: an app that no file names
    atomic: {app_id: intranet}
    event: {job/1-0-0: {details: too long}}
    unmatched: true
  - name: a new key in a closed nested object
    entities: [{profile/1-0-0: {address: {city: Leeds, floor: 3}}}]
    mended: {entities: [{profile/1-0-0: {address: {city: Leeds}}}]}
  - name: free text for an IP address
    atomic: {user_ipaddress: unknown}
    entities: [{product/1-0-0: {sku: a}}]
    mishaps: [{id: iab-spiders-and-robots, field: user_ipaddress, value: unknown}]
    mended: {}
  - name: a negative viewport height
    params: {vp: 1280x-20}
    mended: {params: {vp: 1280x0}}
    stored: {br_viewwidth: 1280, br_viewheight: 0}
  - name: a negative viewport height, discarded
    atomic: {app_id: blog}
    params: {vp: 1280x-20}
    mended: {params: {}}
  - name: a long referrer, in a column of 4,096
    except: [duckdb, trino, athena]
    atomic: {page_referrer: {$repeat: [r, 12000]}}
    mended: {atomic: {page_referrer: {$repeat: [r, 4096]}}}
  - name: a long referrer, where the catalog has no length
    only: [duckdb, trino, athena]
    atomic: {page_referrer: {$repeat: [r, 12000]}}
    mended: {atomic: {page_referrer: {$repeat: [r, 10000]}}}
  - name: sent once
    entities: [{errors_context/1-0-0: {code: E2}}]
    mended: {entities: [{error_context/1-0-0: {code: E2}}]}
  - name: sent again
    copy_of: sent once
    entities: [{errors_context/1-0-0: {code: E2}}]
    duplicate: true
  - name: two of ten products invalid
    entities:
      - product/1-0-0: {sku: p1, quantity: 1}
      - product/1-0-0: {sku: p2, quantity: 2}
      - product/1-0-0: {sku: p3, quantity: "3"}
      - product/1-0-0: {sku: p4, quantity: 4}
      - product/1-0-0: {sku: p5, quantity: 5}
      - product/1-0-0: {sku: p6, quantity: 6}
      - product/1-0-0: {sku: p7, quantity: "7"}
      - product/1-0-0: {sku: p8, quantity: 8}
      - product/1-0-0: {sku: p9, quantity: 9}
      - product/1-0-0: {sku: p10, quantity: 10}
    mended:
      entities:
        - product/1-0-0: {sku: p1, quantity: 1}
        - product/1-0-0: {sku: p2, quantity: 2}
        - product/1-0-0: {sku: p4, quantity: 4}
        - product/1-0-0: {sku: p5, quantity: 5}
        - product/1-0-0: {sku: p6, quantity: 6}
        - product/1-0-0: {sku: p8, quantity: 8}
        - product/1-0-0: {sku: p9, quantity: 9}
        - product/1-0-0: {sku: p10, quantity: 10}
        - product/1-0-0: {sku: p3, quantity: 3}
        - product/1-0-0: {sku: p7, quantity: 7}
  - name: names that general snake-casing gets wrong
    except: [snowflake]
    event: {com.myCorp.v2/HTTPRequest/1-0-0: {address1: a, $price: 1.5, 1st: true, HTTPStatus: 200}}
    mended: {}
    stored:
      unstruct_event_com_mycorp_v2_httprequest_1: {address1: a, _price: 1.5, _1st: true, http_status: 200}
      event_vendor: com.myCorp.v2
      event_name: HTTPRequest
  - name: names that Snowflake keeps as tracked
    only: [snowflake]
    event: {com.myCorp.v2/HTTPRequest/1-0-0: {address1: a, $price: 1.5, 1st: true, HTTPStatus: 200}}
    mended: {}
    stored:
      unstruct_event_com_mycorp_v2_httprequest_1: {address1: a, $price: 1.5, 1st: true, HTTPStatus: 200}
