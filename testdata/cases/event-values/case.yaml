# Steps that read the event's valid entities, and steps on its atomic columns.
anchors:
  - &profile
    type: object
    properties:
      homeCity: {type: string}
      since: {type: string, format: date-time}
      born: {type: string, format: date}
      scores: {type: array, items: {type: number}}
  - &conversion [{id: currency-conversion}]
  - &note [{note/1-0-0: {n: "1"}}]
  - &repaired_note [{note/1-0-0: {n: 1}}]
  - &ann {userId: 7, email: ann@example.com, name: Ann, code: "12"}
schemas:
  user/1-0-0: &user
    type: object
    properties: {userId: {type: [integer, "null"]}, email: {type: string}, name: {type: string}, code: {type: [string, integer]}, profile: *profile}
  user/1-0-1: *user
  note/1-0-0: {type: object, properties: {n: {type: integer}}}
  order/1-0-0:
    type: object
    required: [userId]
    properties:
      userId: {type: integer}
      email: {type: string}
      name: {type: string}
      code: {type: string}
      profile: *profile
      source: {type: object, additionalProperties: false, properties: {n: {type: integer}}}
      lines: {type: array, items: {type: object, properties: {city: {type: string}}}}
events:
  - name: a transaction in the base currency
    atomic: {tr_total: 19.99, tr_currency: EUR}
    mishaps: *conversion
    mended: {atomic: {tr_total_base: 19.99, base_currency: EUR}}
    stored: {tr_total: 19.99, tr_total_base: 19.99}
  - {name: a transaction in another currency, atomic: {tr_total: 5, tr_currency: usd, page_title: kept, se_value: 1.5}, mishaps: *conversion, mended: {}}
  - name: the steps read a column that another rule has repaired
    atomic: {tr_currency: EUR}
    params: {tr_tt: "7,25"}
    mishaps: *conversion
    mended: {params: {tr_tt: "7.25"}, atomic: {tr_total_base: 7.25, base_currency: EUR}}
  - name: two failures of one rule run its steps once
    atomic: {se_value: 1.1, tr_currency: usd, page_title: gone, se_label: "NO"}
    entities: [{note/1-0-0: {n: "1"}}, {note/1-0-0: {n: "2"}}]
    mended: {entities: [{note/1-0-0: {n: 1}}, {note/1-0-0: {n: 2}}], atomic: {se_value: 11, tr_currency: USD, page_title: null, geo_country: "NO"}}
  - name: the rules' steps run in the rules' order
    atomic: {tr_total: 5, tr_currency: eur}
    entities: *note
    mishaps: *conversion
    mended: {entities: *repaired_note, atomic: {tr_currency: EUR}}
  - name: a changed time changes derived_tstamp
    atomic: {dvce_sent_tstamp: "2026-03-08T10:00:00.123Z"}
    entities: *note
    mended: {entities: *repaired_note, atomic: {true_tstamp: "2026-03-08T10:00:00.123Z"}}
    stored: {derived_tstamp: "2026-03-08T10:00:00.123Z"}
  - {name: a value that is too long for its column, atomic: {se_label: Norway}, entities: *note, held: maxLength at geo_country}
  - {name: a number that cannot be scaled, atomic: {se_value: 1e300}, entities: *note, held: does_not_fit at se_value}
  - name: clear text is hashed once on its way through two hashed columns
    atomic: {se_property: ann}
    entities: *note
    mended: {entities: *repaired_note, atomic: {user_id: ann, domain_userid: ann}}
  - name: a hashed column is copied as it is
    atomic: {user_id: bob}
    entities: *note
    mended: {entities: *repaired_note, atomic: {domain_userid: bob}}
  - name: an entity's digest goes to a column as it is
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    entities: [{user/1-0-0: *ann}, {note/1-0-0: {n: "1"}}]
    mended: {entities: [{user/1-0-0: *ann}, {note/1-0-0: {n: 1}}], atomic: {user_id: ann@example.com, domain_userid: ann@example.com}}

  - name: a digest is copied as it is, and clear text is hashed
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    event: {order/1-0-0: {}}
    entities: [{user/1-0-0: *ann}]
    mended: {event: {order/1-0-0: *ann}}
  - name: the payload's own value is still hashed
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    event: {order/1-0-0: {email: own@example.com}}
    entities: [{user/1-0-0: {userId: 7, email: ann@example.com}}]
    mended: {event: {order/1-0-0: {userId: 7, email: own@example.com}}}
  - name: an object has its tracked keys again
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    event: {order/1-0-0: {lines: [{}, {city: Bergen}]}}
    entities: [{user/1-0-1: {userId: 7, profile: &oslo {homeCity: Oslo, since: "1969-03-02T01:30:00.123456Z", born: "1990-01-02", scores: [1.5, 2]}}}]
    mended: {event: {order/1-0-0: {userId: 7, profile: *oslo, lines: [{city: Oslo}, {city: Oslo}]}}}
  - name: another version is not read
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    event: {order/1-0-0: {lines: [{city: Bergen}]}}
    entities: [{user/1-0-0: {userId: 7, profile: {homeCity: Oslo}}}]
    mended: {event: {order/1-0-0: {userId: 7, profile: {homeCity: Oslo}, lines: [{city: Bergen}]}}}
  - name: a whole entity has none of the loader's fields
    except: [trino, athena] # a later version with a NULL field: see relaxed-fields
    event: {order/1-0-0: {}}
    entities: [{user/1-0-0: {userId: 7}}, {note/1-0-0: {n: 3}}]
    mended: {event: {order/1-0-0: {userId: 7, source: {n: 3}}}}
  - {name: no entity, event: {order/1-0-0: {}}, held: required at userId}
  - {name: a null in the entity, event: {order/1-0-0: {}}, entities: [{user/1-0-0: {userId: null}}], held: required at userId}
  - {name: two entities, event: {order/1-0-0: {}}, entities: [{user/1-0-0: {userId: 7}}, {user/1-0-1: {userId: 8}}], held: required at userId}
