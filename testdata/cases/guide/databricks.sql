-- Recovers failed events from atomic_failed.events into atomic.events, loaded 2026-02-24 to 2026-03-10 UTC.
-- Rule 1: com.example/user_entity 2-0-1 becomes 2-0-0.
-- Changes contexts_com_example_user_entity_2 and load_tstamp. Every other column is copied.
-- Safe to run again, one run at a time. It takes no lock and writes no ledger, so it has no undo. For those, run:
--   snowmend apply recipe.yaml
INSERT INTO `atomic`.`events` (
  contexts_com_example_user_entity_2,
  load_tstamp,
  app_id, platform, etl_tstamp, collector_tstamp, dvce_created_tstamp, event, event_id, txn_id, name_tracker, v_tracker,
  v_collector, v_etl, user_id, user_ipaddress, user_fingerprint, domain_userid, domain_sessionidx, network_userid,
  geo_country, geo_region, geo_city, geo_zipcode, geo_latitude, geo_longitude, geo_region_name, ip_isp, ip_organization,
  ip_domain, ip_netspeed, page_url, page_title, page_referrer, page_urlscheme, page_urlhost, page_urlport, page_urlpath,
  page_urlquery, page_urlfragment, refr_urlscheme, refr_urlhost, refr_urlport, refr_urlpath, refr_urlquery,
  refr_urlfragment, refr_medium, refr_source, refr_term, mkt_medium, mkt_source, mkt_term, mkt_content, mkt_campaign,
  se_category, se_action, se_label, se_property, se_value, tr_orderid, tr_affiliation, tr_total, tr_tax, tr_shipping,
  tr_city, tr_state, tr_country, ti_orderid, ti_sku, ti_name, ti_category, ti_price, ti_quantity, pp_xoffset_min,
  pp_xoffset_max, pp_yoffset_min, pp_yoffset_max, useragent, br_name, br_family, br_version, br_type, br_renderengine,
  br_lang, br_features_pdf, br_features_flash, br_features_java, br_features_director, br_features_quicktime,
  br_features_realplayer, br_features_windowsmedia, br_features_gears, br_features_silverlight, br_cookies,
  br_colordepth, br_viewwidth, br_viewheight, os_name, os_family, os_manufacturer, os_timezone, dvce_type,
  dvce_ismobile, dvce_screenwidth, dvce_screenheight, doc_charset, doc_width, doc_height, tr_currency, tr_total_base,
  tr_tax_base, tr_shipping_base, ti_currency, ti_price_base, base_currency, geo_timezone, mkt_clickid, mkt_network,
  etl_tags, dvce_sent_tstamp, refr_domain_userid, refr_dvce_tstamp, domain_sessionid, derived_tstamp, event_vendor,
  event_name, event_format, event_version, event_fingerprint, true_tstamp)
WITH failed_rows AS (
  -- The window's rows: only their keys and failures.
  SELECT event_id, collector_tstamp, load_tstamp,
    array_size(contexts_com_snowplowanalytics_snowplow_failure_1) AS entity_count,
    COALESCE(event_fingerprint, '@' || CAST(unix_micros(collector_tstamp) AS STRING)) AS event_key,
    contexts_com_snowplowanalytics_snowplow_failure_1 AS failure_list,
    CASE
      WHEN dvce_sent_tstamp > dvce_created_tstamp
        THEN unix_micros(collector_tstamp) - (unix_micros(dvce_sent_tstamp) - unix_micros(dvce_created_tstamp))
      ELSE unix_micros(collector_tstamp)
    END AS created_at,
    xxhash64(
      collector_tstamp, collector_tstamp IS NULL, contexts_com_snowplowanalytics_snowplow_failure_1,
      contexts_com_snowplowanalytics_snowplow_failure_1 IS NULL, dvce_created_tstamp, dvce_created_tstamp IS NULL,
      dvce_sent_tstamp, dvce_sent_tstamp IS NULL, event_fingerprint, event_fingerprint IS NULL, event_id,
      event_id IS NULL, load_tstamp, load_tstamp IS NULL) AS row_key,
    -- Exact copies share a row_key, and must not be grouped together.
    ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY load_tstamp) AS copy_number
  FROM `atomic_failed`.`events`
  WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00Z' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00Z'
    AND `load_tstamp_date` >= DATE '2026-02-23' AND `load_tstamp_date` <= DATE '2026-03-10'
), failure_entities AS (
  -- One row for each failure entity.
  SELECT * FROM failed_rows
  LATERAL VIEW posexplode(failure_list) AS entity_index, entity
), failure_sources AS (
  -- What failed: the event, an entity, an atomic field or a wrapper.
  SELECT * FROM failure_entities,
  LATERAL (SELECT
    try_variant_get(try_parse_json(get(entity.errors, 0)), '$.source', 'STRING') AS failure_source,
    CASE
      WHEN entity.`schema` RLIKE '^iglu:com\\.snowplowanalytics\\.snowplow/(?:contexts|unstruct_event)/'
        OR entity.failure_type IN ('CriterionMismatch', 'NotIglu')
        THEN CASE
          WHEN entity.data RLIKE '[Ee][+]?[0-9]{3}' AND contains(to_json(try_parse_json(entity.data)), 'Infinity"')
            THEN NULL
          ELSE try_parse_json(entity.data)
        END
    END AS wrapper)
), envelopes AS (
  -- The schema of the envelope that a wrapper has for its data, if it has one.
  SELECT * FROM failure_sources,
  LATERAL (SELECT
    try_variant_get(wrapper, '$.schema', 'STRING') AS envelope_uri)
), failure_parts AS (
  -- Rarely, one entity reports several failures: the items of a wrapper, or atomic fields. Each gets a row.
  SELECT * FROM envelopes
  LATERAL VIEW OUTER posexplode(CASE
    WHEN entity.failure_type = 'NotIglu' THEN CASE
      WHEN NOT envelope_uri RLIKE
        '^iglu:[\\-.0-9A-Z_a-z]{1,128}(?:/[\\-0-9A-Z_a-z]{1,128}){2}/[1-9][0-9]*(?:-(?:0|[1-9][0-9]*)){2}\\z'
        AND try_variant_get(wrapper, '$.data', 'VARIANT') IS NOT NULL
        THEN array(wrapper)
    END
    WHEN failure_source <> 'unstruct' AND array_size(TRY_CAST(wrapper AS ARRAY<VARIANT>)) > 0
      THEN TRY_CAST(wrapper AS ARRAY<VARIANT>)
    WHEN (
      startswith(envelope_uri, 'iglu:')
        OR (
          failure_source = 'unstruct' AND envelope_uri IS NOT NULL
            AND entity.`schema` RLIKE '^iglu:com\\.snowplowanalytics\\.snowplow/(?:contexts|unstruct_event)/'))
      AND split_part(entity.`schema`, '/', 2) <>
        CASE failure_source WHEN 'unstruct' THEN 'contexts' ELSE 'unstruct_event' END
      THEN array(wrapper)
  END) AS part_index, part
), failures AS (
  -- One row for each failure.
  SELECT * FROM failure_parts,
  LATERAL (SELECT
    (entity_index * 10000000000) + COALESCE(part_index, 0) AS failure_index,
    CASE
      WHEN part_index IS NOT NULL THEN CASE
        WHEN left(schema_of_variant(try_variant_get(part, '$.schema', 'VARIANT')), 3) = 'STR'
          AND length(try_variant_get(part, '$.schema', 'STRING')) <= 512
          THEN try_variant_get(part, '$.schema', 'STRING')
      END
      ELSE entity.`schema`
    END AS tracked_uri,
    CASE
      WHEN part_index IS NOT NULL THEN to_json(try_variant_get(part, '$.data', 'VARIANT'))
      ELSE entity.data
    END AS failure_data)
), routed AS (
  -- Each failure takes the first rule that matches it.
  SELECT * FROM failures,
  LATERAL (SELECT
    CASE tracked_uri
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 'iglu:com.example/user_entity/jsonschema/2-0-1' THEN 1
    END AS rule_id,
    CASE
      WHEN failure_data RLIKE '[Ee][+]?[0-9]{3}' AND contains(to_json(try_parse_json(failure_data)), 'Infinity"')
        THEN NULL
      ELSE try_parse_json(failure_data)
    END AS payload)
), validated AS (
  -- The first violation of the target schema: reason, keyword and path.
  SELECT * FROM routed,
  LATERAL (SELECT
    CASE rule_id
      WHEN 1
        THEN array_min(array_except(map_keys(TRY_CAST(payload AS MAP<STRING, VARIANT>)), array('user_id', 'user_name')))
    END AS least_key),
  LATERAL (SELECT
    CASE rule_id
      WHEN 1 THEN CASE
        WHEN startswith(least_key, '#') THEN nullif(
          regexp_replace(
            array_max(array_except(map_keys(TRY_CAST(payload AS MAP<STRING, VARIANT>)), array('user_id', 'user_name'))),
            '(?s)^#.*', '#'),
          '#')
        ELSE least_key
      END
    END AS undeclared_key),
  LATERAL (SELECT
    CASE rule_id
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 1 THEN CASE
        WHEN payload IS NULL THEN array('invalid', 'type', '\$')
        WHEN left(schema_of_variant(payload), 3) <> 'OBJ' THEN array('invalid', 'type', '\$')
        WHEN try_variant_get(payload, '$.user_id', 'VARIANT') IS NULL THEN array('invalid', 'required', 'user_id')
        WHEN NOT schema_of_variant(try_variant_get(payload, '$.user_id', 'VARIANT')) RLIKE
          '^(BIGINT|DECIMAL.(19|[23][0-9]),0)'
          THEN array('invalid', 'type', 'user_id')
        WHEN left(schema_of_variant(try_variant_get(payload, '$.user_name', 'VARIANT')), 3) <> 'STR'
          THEN array('invalid', 'type', 'user_name')
        WHEN length(try_variant_get(payload, '$.user_name', 'STRING')) > 255
          THEN array('invalid', 'maxLength', 'user_name')
        WHEN undeclared_key IS NOT NULL THEN array('invalid', 'additionalProperties', '', undeclared_key)
      END
    END AS schema_violation)
), checked AS (
  -- Why this failure holds its event, if it does: the data has to be valid, and fit the table.
  SELECT * FROM validated,
  LATERAL (SELECT
    CASE rule_id
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 1 THEN COALESCE(
        schema_violation,
        CASE
          WHEN NOT COALESCE(failure_source IN ('contexts', 'derived_contexts'), FALSE) THEN array('no_column', '', '')
          WHEN try_variant_get(payload, '$.user_id', 'STRING') IS NOT NULL
            AND try_variant_get(payload, '$.user_id', 'BIGINT') IS NULL
            THEN array('does_not_fit', 'maximum', 'user_id')
        END)
      ELSE CASE WHEN rule_id IS NULL THEN array('unmatched', '', '') END
    END AS failure_violation,
    CASE rule_id WHEN 1 THEN 'iglu:com.example/user_entity/jsonschema/2-0-0' ELSE tracked_uri END AS failure_schema_uri)
), events AS (
  -- One row for each failed row in which some rule matches a failure.
  SELECT row_key, event_id, event_key, collector_tstamp, load_tstamp, copy_number, created_at,
    array_sort(
      collect_list(CASE
        WHEN (failure_source IN ('contexts', 'derived_contexts'))
          THEN named_struct('failure_index', failure_index, 'rule_id', rule_id, 'payload', payload)
      END),
      (a, b) -> CAST(sign(a.failure_index - b.failure_index) AS INT)) AS entity_payloads,
    MIN_BY(failure_violation, CASE WHEN failure_violation IS NOT NULL THEN failure_index END) AS first_violation,
    MIN_BY(
      CASE WHEN failure_violation IS NOT NULL THEN COALESCE(failure_schema_uri, '') END,
      CASE
        WHEN CASE WHEN failure_violation IS NOT NULL THEN COALESCE(failure_schema_uri, '') END IS NOT NULL
          THEN failure_index
      END) AS first_schema_uri
  FROM checked
  WHERE rule_id IS NOT NULL OR entity_count > 1 OR part_index IS NOT NULL
  GROUP BY row_key, event_id, event_key, collector_tstamp, load_tstamp, copy_number, created_at
  HAVING COUNT(rule_id) > 0
), reasons AS (
  -- Why the event is held, if it is: its first such failure, or a column of its own that does not fit.
  SELECT * FROM events,
  LATERAL (SELECT
    nullif(get(first_violation, 0), '') AS reason,
    CASE WHEN first_schema_uri <> '' THEN first_schema_uri END AS schema_uri,
    nullif(get(first_violation, 1), '') AS keyword,
    CASE
      WHEN nullif(get(first_violation, 1), '') = 'additionalProperties' THEN
        COALESCE(nullif(get(first_violation, 2), ''), '')
        || CASE
          WHEN nullif(get(first_violation, 3), '') RLIKE '^[\$\\-0-9A-Z_a-z]{1,64}\\z'
            AND NOT nullif(get(first_violation, 3), '') RLIKE '[0-9](?:[^.0-9]*[0-9]){4}'
            THEN nullif(get(first_violation, 3), '')
          ELSE '<masked>'
        END
      ELSE nullif(get(first_violation, 2), '')
    END AS path)
), existing AS (
  -- Events that are in the table already.
  SELECT * FROM (
    SELECT event_id,
      COALESCE(event_fingerprint, '@' || CAST(unix_micros(collector_tstamp) AS STRING)) AS event_key,
      collector_tstamp, 1 AS in_table, 0 AS in_ledger
    FROM `atomic`.`events`
    WHERE load_tstamp >= TIMESTAMP '2026-02-21 00:00:00Z' AND `load_tstamp_date` >= DATE '2026-02-20') candidates
  WHERE event_id IN (
    SELECT event_id
    FROM `atomic_failed`.`events`
    WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00Z' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00Z'
      AND `load_tstamp_date` >= DATE '2026-02-23' AND `load_tstamp_date` <= DATE '2026-03-10')
), duplicate_risks AS (
  -- Why the event may have a copy that its key does not find.
  SELECT e.*, time_match_mask,
    CASE
      WHEN time_match_mask IS NOT NULL OR event_key <> FIRST_VALUE(CASE WHEN reason IS NULL THEN event_key END) OVER (
        PARTITION BY event_id, collector_tstamp
        ORDER BY reason IS NOT NULL, load_tstamp, event_key) THEN 'possible_duplicate'
      WHEN created_at < unix_micros(TIMESTAMP '2026-02-21 00:00:00Z') OR created_at IS NULL THEN 'before_lookback'
    END AS duplicate_risk
  FROM reasons e
  LEFT JOIN (
    SELECT event_id AS existing_id, collector_tstamp AS collected, MAX(in_table) + MAX(in_ledger) AS time_match_mask
    FROM existing GROUP BY event_id,
    collector_tstamp) by_time ON existing_id = event_id AND collected = collector_tstamp
), ranked_copies AS (
  -- Of several copies of an event, the first that can be recovered is inserted. A duplicate_risk holds them all.
  SELECT e.*, key_match_mask,
    FIRST_VALUE(COALESCE(duplicate_risk, reason)) OVER (PARTITION BY event_id, event_key
      ORDER BY duplicate_risk IS NULL, reason IS NOT NULL, collector_tstamp, load_tstamp, row_key) AS first_reason,
    ROW_NUMBER() OVER (PARTITION BY event_id, event_key
      ORDER BY duplicate_risk IS NULL, reason IS NOT NULL, collector_tstamp, load_tstamp, row_key) AS copy_rank
  FROM duplicate_risks e
  LEFT JOIN (
    SELECT event_id AS existing_id, event_key AS existing_key, MAX(in_table) + MAX(in_ledger) AS key_match_mask
    FROM existing GROUP BY event_id, event_key) by_key ON existing_id = event_id AND existing_key = event_key
), deduplicated AS (
  -- Each row's outcome.
  SELECT row_key, event_id, event_key, collector_tstamp, load_tstamp,
    COALESCE(reason, first_reason) AS reason,
    schema_uri, keyword, path, entity_payloads,
    COALESCE(key_match_mask, time_match_mask) AS duplicate_source_mask,
    CASE
      WHEN key_match_mask IS NOT NULL THEN 'duplicate'
      WHEN first_reason IS NOT NULL THEN 'held'
      WHEN copy_rank = 1 THEN 'insert'
      ELSE 'duplicate'
    END AS outcome
  FROM ranked_copies
), repeated AS (
  -- Failed rows that may have an exact copy.
  SELECT xxhash64(event_id, load_tstamp) AS repeated_key
  FROM `atomic_failed`.`events`
  WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00Z' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00Z'
    AND `load_tstamp_date` >= DATE '2026-02-23' AND `load_tstamp_date` <= DATE '2026-03-10'
  GROUP BY repeated_key HAVING COUNT(*) > 1
), whole_rows AS (
  -- Only now are the failed rows read whole.
  SELECT *,
    xxhash64(
      collector_tstamp, collector_tstamp IS NULL, contexts_com_snowplowanalytics_snowplow_failure_1,
      contexts_com_snowplowanalytics_snowplow_failure_1 IS NULL, dvce_created_tstamp, dvce_created_tstamp IS NULL,
      dvce_sent_tstamp, dvce_sent_tstamp IS NULL, event_fingerprint, event_fingerprint IS NULL, event_id,
      event_id IS NULL, load_tstamp, load_tstamp IS NULL) AS row_key
  FROM `atomic_failed`.`events`
  WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00Z' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00Z'
    AND `load_tstamp_date` >= DATE '2026-02-23' AND `load_tstamp_date` <= DATE '2026-03-10'
), selected AS (
  SELECT /*+ SHUFFLE_HASH(d) */ f.*, d.entity_payloads
  FROM (
    SELECT /*+ BROADCAST(r) */ *, 1 AS copy_number
    FROM whole_rows LEFT ANTI JOIN repeated r ON r.repeated_key = xxhash64(event_id, load_tstamp)
    UNION ALL
    SELECT /*+ BROADCAST(r) */ *, ROW_NUMBER() OVER (PARTITION BY row_key, event_id ORDER BY row_key) AS copy_number
    FROM whole_rows LEFT SEMI JOIN repeated r ON r.repeated_key = xxhash64(event_id, load_tstamp)) f
  JOIN deduplicated d ON d.row_key = f.row_key AND d.event_id = f.event_id
  WHERE d.outcome = 'insert'
)
SELECT
  CASE
    WHEN array_size(entity_payloads) > 0 THEN transform(
      entity_payloads,
      entity -> named_struct(
        '_schema_version', '2-0-0', 'user_id', try_variant_get(entity.payload, '$.user_id', 'BIGINT'),
        'user_name', try_variant_get(entity.payload, '$.user_name', 'STRING')))
  END AS contexts_com_example_user_entity_2,
  current_timestamp() AS load_tstamp,
  app_id, platform, etl_tstamp, collector_tstamp, dvce_created_tstamp, event, event_id, txn_id, name_tracker, v_tracker,
  v_collector, v_etl, user_id, user_ipaddress, user_fingerprint, domain_userid, domain_sessionidx, network_userid,
  geo_country, geo_region, geo_city, geo_zipcode, geo_latitude, geo_longitude, geo_region_name, ip_isp, ip_organization,
  ip_domain, ip_netspeed, page_url, page_title, page_referrer, page_urlscheme, page_urlhost, page_urlport, page_urlpath,
  page_urlquery, page_urlfragment, refr_urlscheme, refr_urlhost, refr_urlport, refr_urlpath, refr_urlquery,
  refr_urlfragment, refr_medium, refr_source, refr_term, mkt_medium, mkt_source, mkt_term, mkt_content, mkt_campaign,
  se_category, se_action, se_label, se_property, se_value, tr_orderid, tr_affiliation, tr_total, tr_tax, tr_shipping,
  tr_city, tr_state, tr_country, ti_orderid, ti_sku, ti_name, ti_category, ti_price, ti_quantity, pp_xoffset_min,
  pp_xoffset_max, pp_yoffset_min, pp_yoffset_max, useragent, br_name, br_family, br_version, br_type, br_renderengine,
  br_lang, br_features_pdf, br_features_flash, br_features_java, br_features_director, br_features_quicktime,
  br_features_realplayer, br_features_windowsmedia, br_features_gears, br_features_silverlight, br_cookies,
  br_colordepth, br_viewwidth, br_viewheight, os_name, os_family, os_manufacturer, os_timezone, dvce_type,
  dvce_ismobile, dvce_screenwidth, dvce_screenheight, doc_charset, doc_width, doc_height, tr_currency, tr_total_base,
  tr_tax_base, tr_shipping_base, ti_currency, ti_price_base, base_currency, geo_timezone, mkt_clickid, mkt_network,
  etl_tags, dvce_sent_tstamp, refr_domain_userid, refr_dvce_tstamp, domain_sessionid, derived_tstamp, event_vendor,
  event_name, event_format, event_version, event_fingerprint, true_tstamp
FROM selected WHERE copy_number = 1;
