package table

import (
	"slices"
	"strings"
	"sync"
)

// FailureColumn holds a failed event's failures, one entity for each.
const FailureColumn = "contexts_com_snowplowanalytics_snowplow_failure_1"

// Atomic is one of the columns that every events table has.
type Atomic struct {
	Field
	Limit int // the longest string that Enrich accepts by default, in UTF-16 units
}

// ListAtomicColumns lists the atomic columns in table order, ending with load_tstamp.
func ListAtomicColumns() []Atomic { return slices.Clone(atomicColumns()) }

// LookupAtomicColumn finds an atomic column whatever its letter case.
func LookupAtomicColumn(name string) (Atomic, bool) {
	column, found := atomicByName()[strings.ToLower(name)]
	return column, found
}

var atomicByName = sync.OnceValue(func() map[string]Atomic {
	byName := map[string]Atomic{}
	for _, column := range atomicColumns() {
		byName[column.Name] = column
	}
	return byName
})

var atomicColumns = sync.OnceValue(func() []Atomic {
	plain := func(name string, kind Kind) Atomic {
		return Atomic{Field: Field{Name: name, Type: Type{Kind: kind}}}
	}
	text := func(name string, limit int) Atomic {
		return Atomic{Field: plain(name, String).Field, Limit: limit}
	}
	newCurrency := func(name string) Atomic {
		return Atomic{Field: Field{Name: name, Type: Type{Kind: Decimal, Precision: 18, Scale: 2}}}
	}
	required := func(column Atomic) Atomic {
		column.NotNull = true
		return column
	}
	return []Atomic{
		text("app_id", 255),
		text("platform", 255),
		plain("etl_tstamp", Timestamp),
		required(plain("collector_tstamp", Timestamp)),
		plain("dvce_created_tstamp", Timestamp),
		text("event", 128),
		required(text("event_id", 36)),
		plain("txn_id", Int32),
		text("name_tracker", 128),
		text("v_tracker", 100),
		required(text("v_collector", 100)),
		required(text("v_etl", 100)),
		text("user_id", 255),
		text("user_ipaddress", 128),
		text("user_fingerprint", 128),
		text("domain_userid", 128),
		plain("domain_sessionidx", Int32),
		text("network_userid", 128),
		text("geo_country", 2),
		text("geo_region", 3),
		text("geo_city", 75),
		text("geo_zipcode", 15),
		plain("geo_latitude", Double),
		plain("geo_longitude", Double),
		text("geo_region_name", 100),
		text("ip_isp", 100),
		text("ip_organization", 128),
		text("ip_domain", 128),
		text("ip_netspeed", 100),
		text("page_url", 10000),
		text("page_title", 2000),
		text("page_referrer", 10000),
		text("page_urlscheme", 16),
		text("page_urlhost", 255),
		plain("page_urlport", Int32),
		text("page_urlpath", 3000),
		text("page_urlquery", 6000),
		text("page_urlfragment", 3000),
		text("refr_urlscheme", 16),
		text("refr_urlhost", 255),
		plain("refr_urlport", Int32),
		text("refr_urlpath", 6000),
		text("refr_urlquery", 6000),
		text("refr_urlfragment", 3000),
		text("refr_medium", 25),
		text("refr_source", 50),
		text("refr_term", 255),
		text("mkt_medium", 255),
		text("mkt_source", 255),
		text("mkt_term", 255),
		text("mkt_content", 500),
		text("mkt_campaign", 255),
		text("se_category", 1000),
		text("se_action", 1000),
		text("se_label", 4096),
		text("se_property", 1000),
		plain("se_value", Double),
		text("tr_orderid", 255),
		text("tr_affiliation", 255),
		newCurrency("tr_total"),
		newCurrency("tr_tax"),
		newCurrency("tr_shipping"),
		text("tr_city", 255),
		text("tr_state", 255),
		text("tr_country", 255),
		text("ti_orderid", 255),
		text("ti_sku", 255),
		text("ti_name", 255),
		text("ti_category", 255),
		newCurrency("ti_price"),
		plain("ti_quantity", Int32),
		plain("pp_xoffset_min", Int32),
		plain("pp_xoffset_max", Int32),
		plain("pp_yoffset_min", Int32),
		plain("pp_yoffset_max", Int32),
		text("useragent", 1000),
		text("br_name", 50),
		text("br_family", 50),
		text("br_version", 50),
		text("br_type", 50),
		text("br_renderengine", 50),
		text("br_lang", 255),
		plain("br_features_pdf", Bool),
		plain("br_features_flash", Bool),
		plain("br_features_java", Bool),
		plain("br_features_director", Bool),
		plain("br_features_quicktime", Bool),
		plain("br_features_realplayer", Bool),
		plain("br_features_windowsmedia", Bool),
		plain("br_features_gears", Bool),
		plain("br_features_silverlight", Bool),
		plain("br_cookies", Bool),
		text("br_colordepth", 12),
		plain("br_viewwidth", Int32),
		plain("br_viewheight", Int32),
		text("os_name", 50),
		text("os_family", 50),
		text("os_manufacturer", 50),
		text("os_timezone", 255),
		text("dvce_type", 50),
		plain("dvce_ismobile", Bool),
		plain("dvce_screenwidth", Int32),
		plain("dvce_screenheight", Int32),
		text("doc_charset", 128),
		plain("doc_width", Int32),
		plain("doc_height", Int32),
		text("tr_currency", 3),
		newCurrency("tr_total_base"),
		newCurrency("tr_tax_base"),
		newCurrency("tr_shipping_base"),
		text("ti_currency", 3),
		newCurrency("ti_price_base"),
		text("base_currency", 3),
		text("geo_timezone", 64),
		text("mkt_clickid", 1000),
		text("mkt_network", 64),
		text("etl_tags", 500),
		plain("dvce_sent_tstamp", Timestamp),
		text("refr_domain_userid", 128),
		plain("refr_dvce_tstamp", Timestamp),
		text("domain_sessionid", 128),
		plain("derived_tstamp", Timestamp),
		text("event_vendor", 1000),
		text("event_name", 1000),
		text("event_format", 128),
		text("event_version", 128),
		text("event_fingerprint", 128),
		plain("true_tstamp", Timestamp),
		required(plain("load_tstamp", Timestamp)),
	}
})
