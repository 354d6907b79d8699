package demo

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/snowmend/snowmend/internal/simulate"
)

type city struct {
	country, name, zone, language string
	latitude, longitude           json.Number
}

var cities = []city{
	{"GB", "Leeds", "Europe/London", "en-GB", "53.8", "-1.55"},
	{"DE", "München", "Europe/Berlin", "de-DE", "48.14", "11.58"},
	{"FR", "Grenoble", "Europe/Paris", "fr-FR", "45.19", "5.72"},
	{"NO", "Tromsø", "Europe/Oslo", "nb-NO", "69.65", "18.96"},
}

// generateVisitorColumns makes the atomic columns that stay the same through a visit.
func (s *shop) generateVisitorColumns(ios bool) simulate.Row {
	location := simulate.PickOne(s.Faker, cities...)
	columns := simulate.Row{
		"name_tracker": "shop", "v_collector": "ssc-3.7.0-kinesis", "v_etl": "snowplow-enrich-kinesis-6.10.0",
		"user_ipaddress": fmt.Sprint("203.0.113.", s.IntN(255)), "network_userid": s.GenerateUUID(),
		"geo_country": location.country, "geo_city": location.name, "geo_timezone": location.zone, "geo_latitude": location.latitude, "geo_longitude": location.longitude,
		"os_timezone": location.zone, "br_lang": location.language, "page_urlscheme": "https", "page_urlhost": "shop.example.com", "page_urlport": formatInteger(443),
	}
	if ios {
		maps.Copy(columns, simulate.Row{
			"app_id": "shop-ios", "platform": "mob", "v_tracker": "ios-6.2.1", "useragent": "TrailShop CFNetwork/1568 Darwin/24.1.0",
			"dvce_screenwidth": formatInteger(1179), "dvce_screenheight": formatInteger(2556),
		})
		return columns
	}
	maps.Copy(columns, simulate.Row{
		"app_id": "shop-web", "platform": "web", "v_tracker": "js-4.6.0", "useragent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
		"domain_userid": s.GenerateUUID(), "domain_sessionid": s.GenerateUUID(), "domain_sessionidx": formatInteger(1 + s.IntN(12)),
		"dvce_screenwidth": formatInteger(1920), "dvce_screenheight": formatInteger(1080), "br_viewwidth": formatInteger(1200 + s.IntN(700)), "br_viewheight": formatInteger(950),
		"br_cookies": true, "br_colordepth": "24", "doc_charset": "UTF-8", "doc_width": formatInteger(1200), "doc_height": formatInteger(3400),
	})
	if s.sampleBool(0.3) {
		maps.Copy(columns, simulate.Row{"mkt_medium": "email", "mkt_source": "newsletter", "mkt_campaign": "winter-sale"})
	}
	if s.sampleBool(0.04) {
		columns["user_ipaddress"] = "unknown"
	}
	return columns
}
