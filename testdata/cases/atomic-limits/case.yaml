# The pipeline's own limits, which only the error's message tells, and rows with no event type.
good: {lengths: {se_label: 20}}
events:
  - name: a smaller limit than the default
    limits: {page_title: 10}
    atomic: {page_title: {$repeat: [t, 3000]}}
    mended: {atomic: {page_title: {$repeat: [t, 10]}}}
  - name: a larger limit than the default
    limits: {page_title: 2500}
    atomic: {page_title: {$repeat: [t, 3000]}}
    mended: {atomic: {page_title: {$repeat: [t, 2500]}}}
  - name: the column is shorter than the limit
    only: [bigquery, snowflake]
    limits: {se_label: 30}
    atomic: {se_label: {$repeat: [l, 40]}}
    mended: {atomic: {se_label: {$repeat: [l, 20]}}}
  - name: an explicit length below the limit
    limits: {se_action: 100}
    atomic: {se_action: {$repeat: [a, 200]}}
    mended: {atomic: {se_action: {$repeat: [a, 50]}}}
  - name: an explicit length above the limit
    limits: {se_action: 10}
    atomic: {se_action: {$repeat: [a, 200]}}
    mended: {limits: {}, atomic: {se_action: {$repeat: [a, 50]}}}
  - name: no event type
    atomic: {event: null}
    mishaps: [{id: "", field: event}]
    held: not_discardable at event
  - name: no event type, and no field named
    atomic: {event: null}
    mishaps: [{id: ""}]
    held: not_discardable at event
  - name: a step removes the event type
    params: {e: click}
    held: not_discardable at event
  - name: a self-describing event with no data
    atomic: {event: unstruct}
    mishaps: [{id: "", field: unstruct_event}]
    held: not_discardable
  - name: another unnamed failure
    mishaps: [{id: "", field: page_url, value: "http://["}]
    mended: {}
