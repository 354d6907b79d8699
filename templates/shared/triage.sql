{{/* The queries of inspect and suggest. A dialect may redefine "any_value", a column of any row of a group. */}}
{{define "any_value"}}ANY_VALUE({{.}}){{end}}

{{define "group_by_shape" -}}
WITH recovered AS (
  SELECT DISTINCT event_id, event_key
  FROM (
    {{each "selection" .Existing | join "\nUNION ALL\n" | indent 4}}) candidates
  WHERE event_id IN (SELECT event_id FROM {{table .Rows.Table}} WHERE {{sql .Rows.Where}})
), shaped AS (
  {{include "selection" .Rows | indent 2}}
), shapes AS (
  -- Rows of one shape have the same causes, so only one of each bucket and day is exploded.
  SELECT shape, bucket_key, day_number, {{template "any_value" "failure_list"}} AS failure_list,
    COUNT(*) AS row_count, COUNT(r.event_id) AS recovered_count, MIN(loaded_at) AS earliest, MAX(loaded_at) AS latest
  FROM shaped f LEFT JOIN recovered r ON r.event_id = f.event_id AND r.event_key = f.event_key
  {{- if .OnlyUnrecovered}}
  WHERE r.event_id IS NULL
  {{- end}}
  GROUP BY shape, bucket_key, day_number
){{template "stages" .Stages}}
{{- end}}

{{define "inspect" -}}
{{template "group_by_shape" .Scan}}, each_cause AS (
  -- A row counts once for each of its causes, and once for the empty one, which gives the totals.
  SELECT DISTINCT CASE WHEN is_total THEN '' ELSE cause END AS cause_text, shape, bucket_key, day_number, row_count, recovered_count, earliest, latest
  FROM {{.Scan.Stages.Last}} CROSS JOIN (SELECT TRUE AS is_total UNION ALL SELECT FALSE) kinds
  WHERE {{sql .Scan.IsRequested}}
), counted AS (
  SELECT cause_text, bucket_key, day_number, SUM(row_count) AS events, SUM(recovered_count) AS recovered_events, MIN(earliest) AS first_at, MAX(latest) AS last_at
  FROM each_cause
  GROUP BY cause_text, bucket_key, day_number
), ranked AS (
  SELECT *, SUM(events) OVER (PARTITION BY cause_text) AS cause_events, SUM(events - recovered_events) OVER (PARTITION BY cause_text) AS cause_unrecovered
  FROM counted
)
SELECT cause_text, bucket_key, {{sql (.Scan.CastSum "events")}} AS event_count, {{sql (.Scan.CastSum "recovered_events")}} AS recovered_count, first_at, last_at
FROM ranked
ORDER BY cause_unrecovered DESC, cause_events DESC, cause_text LIMIT {{.Limit}}
{{- end}}

{{define "sample" -}}
{{template "group_by_shape" .Scan}}, ranked_in_stratum AS (
  SELECT sample_group, stratum, reported, payload, row_count,
    ROW_NUMBER() OVER (PARTITION BY sample_group, stratum ORDER BY {{sql .Shuffled}}) AS stratum_rank,
    SUM(row_count) OVER (PARTITION BY sample_group, stratum) AS stratum_rows, SUM(row_count) OVER (PARTITION BY sample_group) AS group_rows,
    MIN(earliest) OVER (PARTITION BY sample_group) AS first_at, MAX(latest) OVER (PARTITION BY sample_group) AS last_at
  FROM {{.Scan.Stages.Last}}
  WHERE {{sql .Scan.IsRequested}}
), ranked AS (
  -- The strata are interleaved, so that a rare one is not crowded out.
  SELECT *, ROW_NUMBER() OVER (PARTITION BY sample_group ORDER BY stratum_rank, stratum_rows DESC, stratum) AS sample_rank FROM ranked_in_stratum
)
SELECT sample_group, stratum, reported, payload, row_count,
  {{sql (.Scan.CastSum "stratum_rows")}} AS stratum_count, {{sql (.Scan.CastSum "group_rows")}} AS group_count, first_at, last_at
FROM ranked
WHERE sample_rank = 1 OR sample_rank <= {{.PerSubject}} AND sample_rank * {{sql .Size}} <= {{.Characters}}
ORDER BY sample_rank, group_count DESC, sample_group LIMIT {{.Limit}}
{{- end}}
