warehouse: duckdb:shop.duckdb
good: atomic.events
failed: atomic_failed.events
iglu: .          # a directory that holds schemas/
pii: pii.json    # the pipeline's PII enrichment, so that recovered data is hashed too
