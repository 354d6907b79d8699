-- The floor: the same rows, with nothing repaired.
INSERT INTO atomic.events
SELECT {{template "carried" .}}{{range .Schemas}} NULL,{{end}}
FROM atomic_failed.events WHERE load_tstamp >= TIMESTAMP '{{.Start}}';
