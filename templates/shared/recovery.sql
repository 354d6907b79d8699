{{/* The CTEs that decide each matched row's outcome, and the statements that read them. */}}

{{define "selection" -}}
SELECT {{columns .Items | indent 2}}
FROM {{table .Table}}
WHERE {{sql .Where}}
{{- end}}

{{define "stages"}}
  {{- range .List}}
    {{- if .Explosion}}, {{.Name}} AS (
  {{comment .Comment}}
  {{include "explode" .Explosion | indent 2}}
)
    {{- else}}{{template "stage" .}}{{end}}
  {{- end}}
{{- end}}

{{define "stage"}}
  {{- range .Layers}}, {{.Name}} AS {{template "cte_hint" .Name}}(
  {{if eq .Name $.Name}}{{comment $.Comment}}{{else}}-- Values that {{$.Name}} uses more than once.{{end}}
  SELECT *,
    {{columns .Items | indent 4}}
  FROM {{.From}}
)
  {{- end}}
{{- end}}

{{define "cte_hint"}}{{""}}{{end}}

{{define "failures" -}}
WITH failed_rows AS (
  -- The window's rows: only their keys and failures.
  SELECT {{columns .Rows.Items | indent 4}}
  {{- if .NumbersCopies}},
    -- Exact copies share a row_key, and must not be grouped together.
    ROW_NUMBER() OVER (PARTITION BY event_id{{template "copy_order" "load_tstamp"}}) AS copy_number
  {{- end}}
  FROM {{table .Rows.Table}}
  WHERE {{sql .Rows.Where}}
){{template "stages" .Stages}}
{{- end}}

{{/* Copies can be numbered in any order, but most warehouses require one. */}}
{{define "copy_order"}} ORDER BY {{.}}{{end}}

{{define "outcomes" -}}
{{template "failures" .Failures}}, events AS (
  -- One row for each failed row in which some rule matches a failure.
  SELECT {{items .Keys | list}},
    {{columns .Aggregates | indent 4}}
  FROM {{.Failures.Stages.Last}}
  WHERE {{sql .MayMatch}}
  GROUP BY {{items .Keys | list}}
  HAVING COUNT(rule_id) > 0
){{template "stages" .AfterGrouping}}, existing AS (
  -- Events that are in the table already{{if gt (len .Existing) 1}}, or were recovered before{{end}}.
  SELECT * FROM (
    {{each "selection" .Existing | join "\nUNION ALL\n" | indent 4}}) candidates
  WHERE event_id IN (SELECT event_id FROM {{table .Failures.Rows.Table}} WHERE {{sql .Failures.Rows.Where}})
), duplicate_risks AS (
  -- Why the event may have a copy that its key does not find.
  SELECT e.*,{{if .HoldsPossibleDuplicates}} time_match_mask,{{end}}
    CASE
    {{- if .HoldsPossibleDuplicates}}
      WHEN time_match_mask IS NOT NULL OR event_key <> FIRST_VALUE(CASE WHEN reason IS NULL THEN event_key END) OVER (
        PARTITION BY event_id, collector_tstamp ORDER BY reason IS NOT NULL, load_tstamp, event_key) THEN 'possible_duplicate'
    {{- end}}
      WHEN {{sql .IsBeforeLookback}} THEN 'before_lookback'
    END AS duplicate_risk
  FROM {{.AfterGrouping.Last}} e
  {{- if .HoldsPossibleDuplicates}}
  LEFT JOIN (
    SELECT event_id AS existing_id, collector_tstamp AS collected, MAX(in_table) + MAX(in_ledger) AS time_match_mask
    FROM existing GROUP BY event_id, collector_tstamp) by_time ON existing_id = event_id AND collected = collector_tstamp
  {{- end}}
), ranked_copies AS (
  -- Of several copies of an event, the first that can be recovered is inserted. A duplicate_risk holds them all.
  SELECT e.*, key_match_mask,
    FIRST_VALUE(COALESCE(duplicate_risk, reason)) OVER ({{template "copies"}}) AS first_reason,
    ROW_NUMBER() OVER ({{template "copies"}}) AS copy_rank
  FROM duplicate_risks e
  LEFT JOIN (
    SELECT event_id AS existing_id, event_key AS existing_key, MAX(in_table) + MAX(in_ledger) AS key_match_mask
    FROM existing GROUP BY event_id, event_key) by_key ON existing_id = event_id AND existing_key = event_key
), deduplicated AS (
  -- Each row's outcome.
  SELECT {{columns .Columns | indent 4}},
    {{if .HoldsPossibleDuplicates}}COALESCE(key_match_mask, time_match_mask){{else}}key_match_mask{{end}} AS duplicate_source_mask,
    CASE
      WHEN key_match_mask IS NOT NULL THEN 'duplicate'
      WHEN first_reason IS NOT NULL THEN 'held'
      WHEN copy_rank = 1 THEN 'insert'
      ELSE 'duplicate'
    END AS outcome
  FROM ranked_copies
)
{{- end}}

{{define "all_outcomes"}}{{with .Work}}WITH deduplicated AS (SELECT * FROM {{table .}}){{else}}{{template "outcomes" .Outcomes}}{{end}}{{end}}

{{define "copies"}}PARTITION BY event_id, event_key
      ORDER BY duplicate_risk IS NULL, reason IS NOT NULL, collector_tstamp, load_tstamp, row_key{{end}}

{{/*
A batch's outcomes, less those of events that have reached the target since the work table was made.
One join with OR would take quadratic time where an event_id is repeated.
*/}}
{{define "batch" -}}
WITH recent AS (
  {{include "selection" .Recent | indent 2}}
), deduplicated AS (
  SELECT w.* FROM (SELECT * FROM {{table .Work}} WHERE {{sql .IsInSlice}}) w
  {{- if .HoldsPossibleDuplicates}}
  LEFT JOIN (SELECT DISTINCT event_id, collector_tstamp FROM recent) by_time
    ON by_time.event_id = w.event_id AND by_time.collector_tstamp = w.collector_tstamp
  {{- end}}
  LEFT JOIN (SELECT DISTINCT event_id, event_key FROM recent) by_key
    ON by_key.event_id = w.event_id AND by_key.event_key = w.event_key
  WHERE by_key.event_id IS NULL
    {{- if .HoldsPossibleDuplicates}} AND by_time.event_id IS NULL{{end}}{{template "fence_condition" .}}
)
{{- end}}

{{/* Copies are numbered along the keys of the join, so that whole rows are not shuffled a second time. */}}
{{define "selected" -}}
, selected AS (
  -- Only now are the failed rows read whole.
  SELECT f.*{{range .Results}}, d.{{sql .Value}}{{end}}
    {{- if .HasCopies}},
    ROW_NUMBER() OVER (PARTITION BY f.row_key, f.event_id{{template "copy_order" "f.row_key"}}) AS copy_number
    {{- end}}
  FROM (
    SELECT *, {{sql .RowKey}} AS row_key
    FROM {{table .Failed}}
    WHERE {{sql .InWindow}}) f
  JOIN deduplicated d ON d.row_key = f.row_key AND d.event_id = f.event_id
  WHERE d.outcome = 'insert'
)
{{- end}}

{{define "rows" -}}
{{with .Batch}}{{template "batch" .}}{{else}}{{template "all_outcomes" .}}{{end}}{{template "selected" .}}{{template "stages" .Inputs}}
SELECT
  {{columns .ListColumns | indent 2}}
FROM {{.Inputs.Last}}{{if .HasCopies}} WHERE copy_number = 1{{end}}
{{- end}}

{{define "insert" -}}
INSERT INTO {{table .Target}} (
  {{- range .Changed}}
  {{.Name}},
  {{- end}}
  {{range $i, $column := .Copied}}{{if $i}}, {{end}}{{.Name}}{{end}})
{{template "rows" .}}
{{- end}}

{{define "held" -}}
{{template "outcomes" .}}
SELECT event_id, collector_tstamp, load_tstamp, reason, schema_uri, keyword, path
FROM deduplicated
WHERE outcome = 'held'
{{- end}}

{{define "held_events" -}}
{{template "outcomes" .Outcomes}}, held_events AS (
  SELECT *, {{sql .Collected}} AS collected_at, COUNT(*) OVER () AS held_count
  {{- if .LimitPerReason}},
    ROW_NUMBER() OVER (PARTITION BY reason, schema_uri, keyword, path ORDER BY collector_tstamp, event_id) AS sample_rank
  {{- end}}
  FROM deduplicated
  WHERE {{sql .Where}}
)
SELECT reason, schema_uri, keyword, path, event_id, held_app_id, held_rule_id, held_parameter, tracked_text, repaired_text,
  collected_at, held_count
FROM held_events{{with .LimitPerReason}} WHERE sample_rank <= {{.}}{{end}}
ORDER BY {{if .LimitPerReason}}sample_rank, {{end}}collected_at, event_id{{with .Limit}} LIMIT {{.}}{{end}}
{{- end}}

{{/* Examples have no good table, so a duplicate_risk does not hold them. */}}
{{define "trace" -}}
{{template "outcomes" .}}
SELECT event_id, repair_reason AS reason, schema_uri, keyword, path, first_rule_id, first_payload, changed_columns
FROM deduplicated
{{- end}}

{{define "changes" -}}
{{template "outcomes" .Outcomes}}, inserted AS (
  SELECT changes FROM deduplicated WHERE outcome = 'insert'
){{template "stages" .Stages}}, distinct_changes AS (
  SELECT DISTINCT {{columns .Columns | indent 4}}
  FROM {{.Stages.Last}}
), ranked AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY sampled_effects ORDER BY sampled_before_text = sampled_after_text, {{sql .Shuffled}}) AS sample_rank
  FROM distinct_changes
)
SELECT sampled_rule_id, sampled_parameter, sampled_before_text, sampled_after_text, sampled_steps_text
FROM ranked WHERE sample_rank <= 10
ORDER BY sample_rank, sampled_rule_id LIMIT 500
{{- end}}

{{define "column_changes" -}}
{{template "outcomes" .}}
SELECT step_marks, COUNT(*) AS event_count, MIN(step_values) AS first_values, MAX(step_values) AS last_values
FROM deduplicated WHERE outcome = 'insert'
GROUP BY step_marks ORDER BY step_marks
{{- end}}

{{define "counts" -}}
{{template "all_outcomes" .}}, dated AS (
  SELECT *, {{sql .Day}} AS day_number, {{sql .Collected}} AS collected_at, {{sql .Loaded}} AS loaded_at, {{sql .SliceKey}} AS slice_at
  FROM deduplicated
)
SELECT outcome, reason, schema_uri, keyword, path, effects, duplicate_source_mask, day_number, COUNT(*) AS event_count,
  MIN(collected_at) AS first_collected, MAX(collected_at) AS last_collected, MIN(derived_at) AS first_derived,
  MIN(loaded_at) AS first_loaded, MIN(slice_at) AS first_slice, MAX(slice_at) AS last_slice,
  MAX(window_row_count) AS window_rows
FROM dated
GROUP BY outcome, reason, schema_uri, keyword, path, effects, duplicate_source_mask, day_number
{{- end}}

{{define "work_table" -}}
{{if .Shard.Index}}INSERT INTO {{table .Work}}{{else}}{{template "create_work" .Work}} AS{{end}}
{{template "outcomes" .Outcomes}}
SELECT outcome, duplicate_source_mask, {{columns .Columns | indent 2}}
FROM deduplicated
{{- end}}
{{define "create_work"}}CREATE TEMPORARY TABLE {{table .}}{{end}}

{{define "row_count"}}SELECT COUNT(*) AS row_count FROM {{table .Table}} WHERE {{sql .Where}}{{end}}

{{define "histogram" -}}
SELECT bucket_at, COUNT(*) AS event_count
FROM (SELECT {{sql .Bucket}} AS bucket_at FROM {{table .Work}} WHERE {{sql .Where}}) buckets
GROUP BY bucket_at ORDER BY bucket_at
{{- end}}

{{define "column_usage" -}}
{{template "failures" .}}
SELECT DISTINCT rule_id, failure_source, overflowing_columns FROM {{.Stages.Last}} WHERE rule_id IS NOT NULL
{{- end}}

{{define "oldest_row"}}SELECT MIN({{sql .Time}}) AS oldest_at FROM {{table .Table}} WHERE {{sql .Where}}{{end}}

{{define "oldest_match" -}}
{{template "failures" .}}
SELECT MIN(earliest_at) AS oldest_at FROM {{.Stages.Last}} WHERE rule_id IS NOT NULL
{{- end}}

{{define "window_checksum" -}}
{{template "failures" .Failures}}, matched_rows AS (
  SELECT DISTINCT {{items .Keys | list}} FROM {{.Failures.Stages.Last}} WHERE rule_id IS NOT NULL
), checksums AS (
  SELECT COUNT(*) AS matched_count, CAST(COALESCE(SUM(row_checksum), 0) AS {{type .SumType}}) AS matched_checksum,
    COUNT({{sql .Late}}) AS late_count, CAST(COALESCE(SUM({{sql .Late}} * row_checksum), 0) AS {{type .SumType}}) AS late_checksum
  FROM matched_rows
)
SELECT matched_count, matched_checksum, late_count, late_checksum, {{sql .RowCount}} AS window_row_count
FROM checksums
{{- end}}

{{define "add_column"}}ALTER TABLE {{table .Table}} ADD COLUMN {{ident .Field.Name}} {{template "column_type" .Field.Type}}{{end}}
{{define "add_field"}}ALTER TABLE {{table .Table}} ADD COLUMN {{template "field_path" .}} {{template "column_type" .Field.Type}}{{end}}
{{define "field_path"}}{{range .Parents}}{{ident .Name}}.{{template "elements" .Type}}{{end}}{{ident .Field.Name}}{{end}}
{{define "elements"}}{{if eq .Kind "array"}}element.{{template "elements" .Element}}{{end}}{{end}}

{{define "probe"}}SELECT
  {{items . | join ",\n" | indent 2}}{{end}}
