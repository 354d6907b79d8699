-- Recovers failed events from ATOMIC_FAILED.EVENTS into ATOMIC.EVENTS, loaded 2026-02-24 to 2026-03-10 UTC.
-- Rule 1: com.example/user_entity 2-0-1 becomes 2-0-0.
-- Changes CONTEXTS_COM_EXAMPLE_USER_ENTITY_2 and LOAD_TSTAMP. Every other column is copied.
-- Safe to run again, one run at a time. It takes no lock and writes no ledger, so it has no undo. For those, run:
--   snowmend apply recipe.yaml
INSERT INTO "ATOMIC"."EVENTS" (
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
    ARRAY_SIZE(AS_ARRAY(TO_VARIANT(contexts_com_snowplowanalytics_snowplow_failure_1))) AS entity_count,
    COALESCE(event_fingerprint, '@' || CAST(DATE_PART(EPOCH_MICROSECOND, collector_tstamp) AS VARCHAR)) AS event_key,
    AS_ARRAY(TO_VARIANT(contexts_com_snowplowanalytics_snowplow_failure_1)) AS failure_list,
    CASE
      WHEN dvce_sent_tstamp > dvce_created_tstamp THEN DATE_PART(EPOCH_MICROSECOND, collector_tstamp) -
        (DATE_PART(EPOCH_MICROSECOND, dvce_sent_tstamp) - DATE_PART(EPOCH_MICROSECOND, dvce_created_tstamp))
      ELSE DATE_PART(EPOCH_MICROSECOND, collector_tstamp)
    END AS created_at,
    HASH(
      collector_tstamp, contexts_com_snowplowanalytics_snowplow_failure_1, dvce_created_tstamp, dvce_sent_tstamp,
      event_fingerprint, event_id, load_tstamp) AS row_key,
    -- Exact copies share a row_key, and must not be grouped together.
    ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY load_tstamp) AS copy_number
  FROM "ATOMIC_FAILED"."EVENTS"
  WHERE load_tstamp >= '2026-02-24 00:00:00'::TIMESTAMP_NTZ AND load_tstamp < '2026-03-10 00:00:00'::TIMESTAMP_NTZ
), failure_entities AS (
  -- One row for each failure entity.
  SELECT failed_rows.*, flattened.value AS entity, flattened.index AS entity_index
  FROM failed_rows, LATERAL FLATTEN(INPUT => failure_list) flattened
), failure_sources AS (
  -- What failed: the event, an entity, an atomic field or a wrapper.
  SELECT *,
    GET(GET(AS_ARRAY(GET(entity, 'errors')), 0), 'source')::VARCHAR AS failure_source,
    CASE
      WHEN REGEXP_LIKE(
        GET(entity, 'schema')::VARCHAR, '.*(^iglu:com\\.snowplowanalytics\\.snowplow/(contexts|unstruct_event)/).*',
        's')
        OR GET(entity, 'failureType')::VARCHAR IN ('CriterionMismatch', 'NotIglu')
        THEN GET(entity, 'data')
    END AS wrapper
  FROM failure_entities
), envelopes AS (
  -- The schema of the envelope that a wrapper has for its data, if it has one.
  SELECT *,
    GET(wrapper, 'schema')::VARCHAR AS envelope_uri
  FROM failure_sources
), failure_parts AS (
  -- Rarely, one entity reports several failures: the items of a wrapper, or atomic fields. Each gets a row.
  SELECT envelopes.*, flattened.value AS part, flattened.index AS part_index
  FROM envelopes,
  LATERAL FLATTEN(
    INPUT => CASE
      WHEN GET(entity, 'failureType')::VARCHAR = 'NotIglu' THEN CASE
        WHEN NOT REGEXP_LIKE(
          envelope_uri, '.*(^iglu:[.0-9A-Z_a-z-]{1,128}(/[0-9A-Z_a-z-]{1,128}){2}/[1-9][0-9]*(-(0|[1-9][0-9]*)){2}$).*',
          's')
          AND GET(wrapper, 'data') IS NOT NULL
          THEN [wrapper]
      END
      WHEN failure_source <> 'unstruct' AND ARRAY_SIZE(AS_ARRAY(wrapper)) > 0 THEN AS_ARRAY(wrapper)
      WHEN (
        STARTSWITH(envelope_uri, 'iglu:')
          OR (
            failure_source = 'unstruct' AND envelope_uri IS NOT NULL
              AND REGEXP_LIKE(
                GET(entity, 'schema')::VARCHAR,
                '.*(^iglu:com\\.snowplowanalytics\\.snowplow/(contexts|unstruct_event)/).*', 's')))
        AND split_part(GET(entity, 'schema')::VARCHAR, '/', 2) <>
          CASE failure_source WHEN 'unstruct' THEN 'contexts' ELSE 'unstruct_event' END
        THEN [wrapper]
    END,
    OUTER => TRUE) flattened
), failures AS (
  -- One row for each failure.
  SELECT *,
    (entity_index * 10000000000) + COALESCE(part_index, 0) AS failure_index,
    CASE
      WHEN part_index IS NOT NULL THEN CASE
        WHEN TYPEOF(GET(part, 'schema')) = 'VARCHAR' AND length(GET(part, 'schema')::VARCHAR) <= 512
          THEN GET(part, 'schema')::VARCHAR
      END
      ELSE GET(entity, 'schema')::VARCHAR
    END AS tracked_uri,
    CASE WHEN part_index IS NOT NULL THEN GET(part, 'data') ELSE GET(entity, 'data') END AS failure_data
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
      WHEN 1 THEN ARRAY_MIN(OBJECT_KEYS(OBJECT_DELETE(AS_OBJECT(payload), 'user_id', 'user_name')))::VARCHAR
    END AS least_key
  FROM routed
), validated_inputs_2 AS (
  -- Values that validated uses more than once.
  SELECT *,
    CASE rule_id
      WHEN 1 THEN CASE
        WHEN STARTSWITH(least_key, '#') THEN NULLIF(
          REGEXP_REPLACE(
            ARRAY_MAX(OBJECT_KEYS(OBJECT_DELETE(AS_OBJECT(payload), 'user_id', 'user_name')))::VARCHAR, '^#[\\s\\S]*',
            '#'),
          '#')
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
        WHEN payload IS NULL THEN ['invalid', 'type', '$']
        WHEN TYPEOF(payload) <> 'OBJECT' THEN ['invalid', 'type', '$']
        WHEN GET(payload, 'user_id') IS NULL THEN ['invalid', 'required', 'user_id']
        WHEN NOT REGEXP_LIKE(TO_JSON(GET(payload, 'user_id')), '-?[0-9]+([.]0*)?') THEN ['invalid', 'type', 'user_id']
        WHEN TYPEOF(GET(payload, 'user_name')) <> 'VARCHAR' THEN ['invalid', 'type', 'user_name']
        WHEN length(GET(payload, 'user_name')::VARCHAR) > 255 THEN ['invalid', 'maxLength', 'user_name']
        WHEN undeclared_key IS NOT NULL THEN ['invalid', 'additionalProperties', '', undeclared_key]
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
          WHEN NOT COALESCE(failure_source IN ('contexts', 'derived_contexts'), FALSE) THEN ['no_column', '', '']
        END)
      ELSE CASE WHEN rule_id IS NULL THEN ['unmatched', '', ''] END
    END AS failure_violation,
    CASE rule_id WHEN 1 THEN 'iglu:com.example/user_entity/jsonschema/2-0-0' ELSE tracked_uri END AS failure_schema_uri
  FROM validated
), events AS (
  -- One row for each failed row in which some rule matches a failure.
  SELECT row_key, event_id, event_key, collector_tstamp, load_tstamp, copy_number, created_at,
    ARRAY_AGG(IFF(
      (failure_source IN ('contexts', 'derived_contexts')),
      OBJECT_CONSTRUCT('failure_index', failure_index, 'rule_id', rule_id, 'payload', payload), NULL)) WITHIN GROUP
      (ORDER BY failure_index) AS entity_payloads,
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
  SELECT *,
    NULLIF(GET(first_violation, 0)::VARCHAR, '') AS reason,
    CASE WHEN first_schema_uri <> '' THEN first_schema_uri END AS schema_uri,
    NULLIF(GET(first_violation, 1)::VARCHAR, '') AS keyword,
    CASE
      WHEN NULLIF(GET(first_violation, 1)::VARCHAR, '') = 'additionalProperties'
        THEN COALESCE(NULLIF(GET(first_violation, 2)::VARCHAR, ''), '')
          || CASE
            WHEN REGEXP_LIKE(NULLIF(GET(first_violation, 3)::VARCHAR, ''), '.*(^[$0-9A-Z_a-z-]{1,64}$).*', 's')
              AND NOT REGEXP_LIKE(NULLIF(GET(first_violation, 3)::VARCHAR, ''), '.*([0-9]([^.0-9]*[0-9]){4}).*', 's')
              THEN NULLIF(GET(first_violation, 3)::VARCHAR, '')
            ELSE '<masked>'
          END
      ELSE NULLIF(GET(first_violation, 2)::VARCHAR, '')
    END AS path
  FROM events
), existing AS (
  -- Events that are in the table already.
  SELECT * FROM (
    SELECT event_id,
      COALESCE(event_fingerprint, '@' || CAST(DATE_PART(EPOCH_MICROSECOND, collector_tstamp) AS VARCHAR)) AS event_key,
      collector_tstamp, 1 AS in_table, 0 AS in_ledger
    FROM "ATOMIC"."EVENTS"
    WHERE load_tstamp >= '2026-02-21 00:00:00'::TIMESTAMP_NTZ OR load_tstamp IS NULL) candidates
  WHERE event_id IN (
    SELECT event_id
    FROM "ATOMIC_FAILED"."EVENTS"
    WHERE load_tstamp >= '2026-02-24 00:00:00'::TIMESTAMP_NTZ AND load_tstamp < '2026-03-10 00:00:00'::TIMESTAMP_NTZ)
), duplicate_risks AS (
  -- Why the event may have a copy that its key does not find.
  SELECT e.*, time_match_mask,
    CASE
      WHEN time_match_mask IS NOT NULL OR event_key <> FIRST_VALUE(CASE WHEN reason IS NULL THEN event_key END) OVER (
        PARTITION BY event_id, collector_tstamp
        ORDER BY reason IS NOT NULL, load_tstamp, event_key) THEN 'possible_duplicate'
      WHEN created_at < DATE_PART(EPOCH_MICROSECOND, '2026-02-21 00:00:00'::TIMESTAMP_NTZ) OR created_at IS NULL
        THEN 'before_lookback'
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
      HASH(
        collector_tstamp, contexts_com_snowplowanalytics_snowplow_failure_1, dvce_created_tstamp, dvce_sent_tstamp,
        event_fingerprint, event_id, load_tstamp) AS row_key
    FROM "ATOMIC_FAILED"."EVENTS"
    WHERE load_tstamp >= '2026-02-24 00:00:00'::TIMESTAMP_NTZ AND load_tstamp < '2026-03-10 00:00:00'::TIMESTAMP_NTZ) f
  JOIN deduplicated d ON d.row_key = f.row_key AND d.event_id = f.event_id
  WHERE d.outcome = 'insert'
)
SELECT
  CASE
    WHEN ARRAY_SIZE(entity_payloads) > 0 THEN AS_ARRAY(TO_VARIANT(TRANSFORM(
      entity_payloads,
      entity -> CASE
        WHEN TYPEOF(entity:payload) = 'OBJECT'
          THEN TO_VARIANT(OBJECT_INSERT(AS_OBJECT(entity:payload), '_schema_version', TO_VARIANT('2-0-0'), TRUE))
        ELSE entity:payload
      END)))
  END AS contexts_com_example_user_entity_2,
  SYSDATE() AS load_tstamp,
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
