rules:
  - match: {source: atomic_field}
    fix: [{truncate: page_title}, {truncate: se_label}, {truncate: se_action, length: 50}, {remove: event}]
  - {match: {type: EnrichmentError}, discard: true}
