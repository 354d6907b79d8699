warehouse: duckdb:events.duckdb
good: atomic.events
failed: atomic_failed.events
iglu: .
pii: {{if and .Growth .Growth.PIIPaths}}pii.json{{else}}none{{end}}
