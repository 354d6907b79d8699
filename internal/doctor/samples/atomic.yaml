rules:
  - match: {source: atomic_field, keyword: maxLength}
    fix: [{truncate: page_title}]
