-- Recovers failed events from atomic_failed.events into atomic.events, loaded 2026-02-24 to 2026-03-10 UTC.
-- Rule 1: com.example/user_entity 2-0-1 becomes 2-0-0.
-- Changes contexts_com_example_user_entity_2 and load_tstamp. Every other column is copied.
-- Safe to run again, one run at a time. It takes no lock and writes no ledger, so it has no undo. For those, run:
--   snowmend apply recipe.yaml
INSERT INTO `atomic.events` (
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
    ARRAY_LENGTH(contexts_com_snowplowanalytics_snowplow_failure_1) AS entity_count,
    COALESCE(event_fingerprint, '@' || CAST(UNIX_MICROS(collector_tstamp) AS STRING)) AS event_key,
    contexts_com_snowplowanalytics_snowplow_failure_1 AS failure_list,
    CASE
      WHEN dvce_sent_tstamp > dvce_created_tstamp
        THEN UNIX_MICROS(collector_tstamp) - (UNIX_MICROS(dvce_sent_tstamp) - UNIX_MICROS(dvce_created_tstamp))
      ELSE UNIX_MICROS(collector_tstamp)
    END AS created_at,
    FARM_FINGERPRINT(TO_JSON_STRING(STRUCT(
      collector_tstamp, contexts_com_snowplowanalytics_snowplow_failure_1, dvce_created_tstamp, dvce_sent_tstamp,
      event_fingerprint, event_id, load_tstamp))) AS row_key,
    -- Exact copies share a row_key, and must not be grouped together.
    ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY load_tstamp) AS copy_number
  FROM `atomic_failed.events`
  WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00+00' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00+00'
), failure_entities AS (
  -- One row for each failure entity.
  SELECT failed_rows.*, entity, entity_index
  FROM failed_rows CROSS JOIN UNNEST(failure_list) entity WITH OFFSET entity_index
), failure_sources AS (
  -- What failed: the event, an entity, an atomic field or a wrapper.
  SELECT *,
    JSON_VALUE(entity.errors[SAFE_OFFSET(0)]['source']) AS failure_source,
    CASE
      WHEN REGEXP_CONTAINS(entity.`schema`, '^iglu:com\\.snowplowanalytics\\.snowplow/(?:contexts|unstruct_event)/')
        OR entity.failure_type IN ('CriterionMismatch', 'NotIglu')
        THEN entity.data
    END AS wrapper
  FROM failure_entities
), envelopes AS (
  -- The schema of the envelope that a wrapper has for its data, if it has one.
  SELECT *,
    JSON_VALUE(wrapper['schema']) AS envelope_uri
  FROM failure_sources
), failure_parts AS (
  -- Rarely, one entity reports several failures: the items of a wrapper, or atomic fields. Each gets a row.
  SELECT envelopes.*, part, part_index
  FROM envelopes LEFT JOIN UNNEST(CASE
    WHEN entity.failure_type = 'NotIglu' THEN CASE
      WHEN NOT REGEXP_CONTAINS(
        envelope_uri,
        '^iglu:[\\-.0-9A-Z_a-z]{1,128}(?:/[\\-0-9A-Z_a-z]{1,128}){2}/[1-9][0-9]*(?:-(?:0|[1-9][0-9]*)){2}$')
        AND wrapper['data'] IS NOT NULL
        THEN [wrapper]
    END
    WHEN failure_source <> 'unstruct' AND ARRAY_LENGTH(JSON_QUERY_ARRAY(wrapper)) > 0 THEN JSON_QUERY_ARRAY(wrapper)
    WHEN (
      starts_with(envelope_uri, 'iglu:')
        OR (
          failure_source = 'unstruct' AND envelope_uri IS NOT NULL
            AND REGEXP_CONTAINS(
              entity.`schema`, '^iglu:com\\.snowplowanalytics\\.snowplow/(?:contexts|unstruct_event)/')))
      AND SPLIT(entity.`schema`, '/')[SAFE_ORDINAL(2)] <>
        CASE failure_source WHEN 'unstruct' THEN 'contexts' ELSE 'unstruct_event' END
      THEN [wrapper]
  END) part WITH OFFSET part_index
), failures AS (
  -- One row for each failure.
  SELECT *,
    (entity_index * 10000000000) + COALESCE(part_index, 0) AS failure_index,
    CASE
      WHEN part_index IS NOT NULL THEN CASE
        WHEN JSON_TYPE(part['schema']) = 'string' AND length(JSON_VALUE(part['schema'])) <= 512
          THEN JSON_VALUE(part['schema'])
      END
      ELSE entity.`schema`
    END AS tracked_uri,
    CASE WHEN part_index IS NOT NULL THEN part['data'] ELSE entity.data END AS failure_data
  FROM failure_parts
), routed AS (
  -- Each failure takes the first rule that matches it.
  SELECT *,
    CASE tracked_uri
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 'iglu:com.example/user_entity/jsonschema/2-0-1' THEN 1
    END AS rule_id,
    failure_data AS payload
  FROM failures
), validated_inputs_1 AS (
  -- Values that validated uses more than once.
  SELECT *,
    CASE rule_id
      WHEN 1 THEN JSON_VALUE(
        '"'
          || REGEXP_REPLACE(
            JSON_KEYS(JSON_REMOVE(payload, '$."user_id"', '$."user_name"'), 1)[SAFE_OFFSET(0)], r'^"|"$', '')
          || '"')
    END AS least_key
  FROM routed
), validated_inputs_2 AS (
  -- Values that validated uses more than once.
  SELECT *,
    CASE rule_id
      WHEN 1 THEN CASE
        WHEN starts_with(least_key, '#') THEN JSON_VALUE(
          '"'
            || REGEXP_REPLACE(
              JSON_VALUE(
                REGEXP_REPLACE(
                  TO_JSON_STRING(JSON_KEYS(JSON_REMOVE(payload, '$."user_id"', '$."user_name"'), 1)),
                  r'^\[("(\\")?#([^"\\]|\\.)*",?)*', '['),
                '$[0]'),
              r'^"|"$', '')
            || '"')
        ELSE least_key
      END
    END AS undeclared_key
  FROM validated_inputs_1
), validated AS (
  -- The first violation of the target schema: reason, keyword and path.
  SELECT *,
    CASE rule_id
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 1 THEN CASE
        WHEN payload IS NULL THEN ('invalid', 'type', '$', '')
        WHEN JSON_TYPE(payload) <> 'object' THEN ('invalid', 'type', '$', '')
        WHEN payload['user_id'] IS NULL THEN ('invalid', 'required', 'user_id', '')
        WHEN NOT
          (JSON_TYPE(payload['user_id']) = 'number' AND REGEXP_CONTAINS(JSON_VALUE(payload['user_id']), r'^-?\d+$'))
          THEN ('invalid', 'type', 'user_id', '')
        WHEN JSON_TYPE(payload['user_name']) <> 'string' THEN ('invalid', 'type', 'user_name', '')
        WHEN length(JSON_VALUE(payload['user_name'])) > 255 THEN ('invalid', 'maxLength', 'user_name', '')
        WHEN undeclared_key IS NOT NULL THEN ('invalid', 'additionalProperties', '', undeclared_key)
      END
    END AS schema_violation
  FROM validated_inputs_2
), checked AS (
  -- Why this failure holds its event, if it does: the data has to be valid, and fit the table.
  SELECT *,
    CASE rule_id
      -- Rule 1: com.example/user_entity 2-0-0
      WHEN 1 THEN COALESCE(
        schema_violation,
        CASE
          WHEN NOT COALESCE(failure_source IN ('contexts', 'derived_contexts'), FALSE) THEN ('no_column', '', '', '')
          WHEN JSON_VALUE(payload['user_id']) IS NOT NULL AND SAFE.INT64(payload['user_id']) IS NULL
            THEN ('does_not_fit', 'maximum', 'user_id', '')
        END)
      ELSE CASE WHEN rule_id IS NULL THEN ('unmatched', '', '', '') END
    END AS failure_violation,
    CASE rule_id WHEN 1 THEN 'iglu:com.example/user_entity/jsonschema/2-0-0' ELSE tracked_uri END AS failure_schema_uri
  FROM validated
), events AS (
  -- One row for each failed row in which some rule matches a failure.
  SELECT row_key, event_id, event_key, collector_tstamp, load_tstamp, copy_number, created_at,
    ARRAY_AGG(
      IF(
        (failure_source IN ('contexts', 'derived_contexts')),
        STRUCT(failure_index AS failure_index, rule_id AS rule_id, payload AS payload), NULL) IGNORE NULLS
      ORDER BY failure_index) AS entity_payloads,
    ARRAY_AGG(failure_violation IGNORE NULLS ORDER BY failure_index LIMIT 1)[SAFE_OFFSET(0)] AS first_violation,
    ARRAY_AGG(
      CASE WHEN failure_violation IS NOT NULL THEN COALESCE(failure_schema_uri, '') END IGNORE NULLS
      ORDER BY failure_index LIMIT 1)[SAFE_OFFSET(0)] AS first_schema_uri
  FROM checked
  WHERE rule_id IS NOT NULL OR entity_count > 1 OR part_index IS NOT NULL
  GROUP BY row_key, event_id, event_key, collector_tstamp, load_tstamp, copy_number, created_at
  HAVING COUNT(rule_id) > 0
), reasons AS (
  -- Why the event is held, if it is: its first such failure, or a column of its own that does not fit.
  SELECT *,
    NULLIF(first_violation[OFFSET(0)], '') AS reason,
    CASE WHEN first_schema_uri <> '' THEN first_schema_uri END AS schema_uri,
    NULLIF(first_violation[OFFSET(1)], '') AS keyword,
    CASE
      WHEN NULLIF(first_violation[OFFSET(1)], '') = 'additionalProperties' THEN
        COALESCE(NULLIF(first_violation[OFFSET(2)], ''), '')
        || CASE
          WHEN REGEXP_CONTAINS(NULLIF(first_violation[OFFSET(3)], ''), '^[$\\-0-9A-Z_a-z]{1,64}$')
            AND NOT REGEXP_CONTAINS(NULLIF(first_violation[OFFSET(3)], ''), '[0-9](?:[^.0-9]*[0-9]){4}')
            THEN NULLIF(first_violation[OFFSET(3)], '')
          ELSE '<masked>'
        END
      ELSE NULLIF(first_violation[OFFSET(2)], '')
    END AS path
  FROM events
), existing AS (
  -- Events that are in the table already.
  SELECT * FROM (
    SELECT event_id,
      COALESCE(event_fingerprint, '@' || CAST(UNIX_MICROS(collector_tstamp) AS STRING)) AS event_key,
      collector_tstamp, 1 AS in_table, 0 AS in_ledger
    FROM `atomic.events`
    WHERE load_tstamp >= TIMESTAMP '2026-02-21 00:00:00+00') candidates
  WHERE event_id IN (
    SELECT event_id
    FROM `atomic_failed.events`
    WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00+00' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00+00')
), duplicate_risks AS (
  -- Why the event may have a copy that its key does not find.
  SELECT e.*, time_match_mask,
    CASE
      WHEN time_match_mask IS NOT NULL OR event_key <> FIRST_VALUE(CASE WHEN reason IS NULL THEN event_key END) OVER (
        PARTITION BY event_id, collector_tstamp
        ORDER BY reason IS NOT NULL, load_tstamp, event_key) THEN 'possible_duplicate'
      WHEN created_at < UNIX_MICROS(TIMESTAMP '2026-02-21 00:00:00+00') OR created_at IS NULL THEN 'before_lookback'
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
), selected AS (
  -- Only now are the failed rows read whole.
  SELECT f.*, d.entity_payloads,
    ROW_NUMBER() OVER (PARTITION BY f.row_key, f.event_id ORDER BY f.row_key) AS copy_number
  FROM (
    SELECT *,
      FARM_FINGERPRINT(TO_JSON_STRING(STRUCT(
        collector_tstamp, contexts_com_snowplowanalytics_snowplow_failure_1, dvce_created_tstamp, dvce_sent_tstamp,
        event_fingerprint, event_id, load_tstamp))) AS row_key
    FROM `atomic_failed.events`
    WHERE load_tstamp >= TIMESTAMP '2026-02-24 00:00:00+00' AND load_tstamp < TIMESTAMP '2026-03-10 00:00:00+00') f
  JOIN deduplicated d ON d.row_key = f.row_key AND d.event_id = f.event_id
  WHERE d.outcome = 'insert'
)
SELECT
  CASE
    WHEN ARRAY_LENGTH(entity_payloads) > 0 THEN ARRAY(
      SELECT STRUCT(
        '2-0-0' AS _schema_version, SAFE.INT64(entity.payload['user_id']) AS user_id,
        JSON_VALUE(entity.payload['user_name']) AS `user_name`)
      FROM UNNEST(entity_payloads) entity WITH OFFSET entity_at
      ORDER BY entity_at)
  END AS contexts_com_example_user_entity_2,
  CURRENT_TIMESTAMP() AS load_tstamp,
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
