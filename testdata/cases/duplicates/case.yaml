# An event is its id plus its fingerprint, or plus its collector time where it has no fingerprint.
schemas:
  item/1-0-0: {type: object, properties: {n: {type: integer}}}
anchors:
  - &valid {entities: [{item/1-0-0: {n: 1}}]}
  - &mendable {entities: [{item/1-0-0: {n: "1"}}]}
  - &hopeless {entities: [{item/1-0-0: {n: one}}]}
  - &noon {event_fingerprint: null, collector_tstamp: "2026-03-09T12:00:00Z", etl_tstamp: "2026-03-09T12:00:01Z"}
  - &one {collector_tstamp: "2026-03-09T13:00:00Z", etl_tstamp: "2026-03-09T13:00:01Z"}
  - &february {collector_tstamp: "2026-02-10T00:00:00Z", etl_tstamp: "2026-02-10T00:00:01Z"}
events:
  - {name: good, <<: *valid}
  - {name: already there, copy_of: good, <<: *mendable, duplicate: true}
  - {name: already there and never held, copy_of: good, <<: *hopeless, duplicate: true}
  - {name: its id with another fingerprint, copy_of: good, atomic: {event_fingerprint: other}, <<: *mendable, mended: *valid}

  - {name: good before the window, days_ago: 16, <<: *valid}
  - {name: found by the lookback, copy_of: good before the window, days_ago: 13, <<: *mendable, duplicate: true}
  - {name: good after the window, days_ago: -5, <<: *valid}
  - {name: found with no upper bound, copy_of: good after the window, <<: *mendable, duplicate: true}

  - {name: a hopeless first copy, <<: *hopeless, duplicate: true}
  - {name: the recoverable copy wins, copy_of: a hopeless first copy, <<: *mendable, mended: *valid}
  - {name: a third copy days later, copy_of: a hopeless first copy, days_ago: 0, <<: *hopeless, duplicate: true}

  - {name: no fingerprint, atomic: *noon, <<: *mendable, mended: *valid}
  - {name: the very same row again, copy_of: no fingerprint, atomic: *noon, <<: *mendable, duplicate: true}
  - name: its id at another time
    copy_of: no fingerprint
    atomic: {<<: *noon, collector_tstamp: "2026-03-09T12:00:00.001Z"}
    <<: *mendable
    mended: *valid
  - {name: good with no fingerprint, atomic: *noon, <<: *valid}
  - {name: already there by time, copy_of: good with no fingerprint, atomic: *noon, <<: *mendable, duplicate: true}

  - {name: replayed, atomic: *one, <<: *valid}
  - {name: replayed with another fingerprint, copy_of: replayed, atomic: {<<: *one, event_fingerprint: edited}, <<: *mendable, held: possible_duplicate}
  - {name: resent copy of a possible duplicate, copy_of: replayed with another fingerprint, <<: *mendable, held: possible_duplicate}
  - {name: replayed without a fingerprint, copy_of: replayed, atomic: {<<: *one, event_fingerprint: null}, <<: *mendable, held: possible_duplicate}
  - {name: replayed and invalid, copy_of: replayed, atomic: {<<: *one, event_fingerprint: invalid}, <<: *hopeless, held: type at n}
  - {name: only the good row has no fingerprint, copy_of: good with no fingerprint, atomic: {<<: *noon, event_fingerprint: present}, <<: *mendable, held: possible_duplicate}

  - {name: first of three fingerprints, days_ago: 3, atomic: *february, <<: *hopeless, held: type at n}
  - {name: second of three fingerprints, copy_of: first of three fingerprints, days_ago: 2, atomic: {<<: *february, event_fingerprint: z}, <<: *mendable, mended: *valid}
  - {name: third of three fingerprints, copy_of: first of three fingerprints, atomic: {<<: *february, event_fingerprint: a}, <<: *mendable, held: possible_duplicate}

  - {name: good in February, days_ago: 25, atomic: *february, <<: *valid}
  - {name: failed copy loaded weeks later, copy_of: good in February, atomic: *february, <<: *mendable, duplicate: true}
  - {name: good when created, days_ago: 50, <<: *valid}
  - name: resent 60 days after its creation
    copy_of: good when created
    atomic: {dvce_created_tstamp: "2026-01-08T00:00:00Z", dvce_sent_tstamp: "2026-03-09T00:00:00Z"}
    <<: *mendable
    duplicate: true
  - name: created before the longest automatic lookback
    atomic: &last_year {dvce_created_tstamp: "2025-03-09T00:00:00Z", dvce_sent_tstamp: "2026-03-09T00:00:00Z"}
    <<: *mendable
    held: before_lookback
  - {name: its copy without the delay, copy_of: created before the longest automatic lookback, <<: *mendable, held: before_lookback}
  - {name: before the lookback but in the table, copy_of: good, atomic: *last_year, <<: *mendable, duplicate: true}

  - {name: left out by where, atomic: {app_id: test}, <<: *mendable, unmatched: true}
  - {name: unknown to where, atomic: {app_id: null}, <<: *mendable, unmatched: true}
