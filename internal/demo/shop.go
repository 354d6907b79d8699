package demo

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
)

const day = 24 * time.Hour

// The scenario: six days of traffic, a release three days ago, and its new schema published two days late.
const (
	visitCount   = 1300
	history      = 6 * day
	releasedAgo  = 3 * day
	publishedAgo = 1 * day
	loadDelay    = 3 * time.Minute
	lateSchema   = "iglu:com.example.shop/order_placed/jsonschema/1-0-1"
)

type object = map[string]any

type product struct{ sku, name, price string }

var catalogue = []product{
	{"MUG-204", "Enamel mug", "12.50"}, {"TNT-310", "Two-person tent", "249.00"}, {"BAG-118", "Dry bag, 20 l", "24.95"},
	{"STV-042", "Pocket stove", "39.90"}, {"LMP-077", "Head torch", "28.00"}, {"MAT-520", "Sleeping mat", "64.99"},
	{"SCK-009", "Merino socks", "15.75"}, {"MAP-861", "Crêpe pan", "19.20"},
}

// collectedEvent is a tracked event with its collector timestamp.
type collectedEvent struct {
	simulate.Tracked
	at time.Time
}

type shop struct {
	simulate.Faker
	now    time.Time
	events []collectedEvent
}

// visit is one session.
type visit struct {
	at       time.Time
	columns  simulate.Row
	customer []simulate.Data // none if signed out
	released bool            // it is after the release
	newApp   bool            // it is from the iOS app that the release broke
}

func newShop(now time.Time) *shop {
	return &shop{Faker: simulate.NewFaker(1), now: now.Truncate(time.Millisecond)}
}

func (s *shop) sampleBool(probability float64) bool { return s.Float64() < probability }

func (s *shop) generateTraffic() []collectedEvent {
	for i := range visitCount {
		s.generateVisitEvents(s.newVisit(s.now.Add(-time.Hour - history/visitCount*time.Duration(visitCount-i))))
	}
	return s.events
}

func (s *shop) newVisit(at time.Time) *visit {
	ios := s.sampleBool(0.6)
	v := &visit{at: at.Truncate(time.Millisecond), columns: s.generateVisitorColumns(ios), released: s.now.Sub(at) < releasedAgo}
	v.newApp = ios && v.released
	if s.sampleBool(0.6) {
		id, tier := s.IntN(900), simulate.PickOne(s.Faker, "Basic", "Basic", "Silver", "Gold")
		if !v.newApp {
			tier = strings.ToLower(tier)
		}
		v.columns["user_id"] = fmt.Sprint("customer-", id)
		v.customer = []simulate.Data{newShopData("customer", object{"email": fmt.Sprintf("customer%d@example.com", id), "tier": tier})}
	}
	return v
}

func (s *shop) generateVisitEvents(v *visit) {
	title := "Trail Shop"
	if v.columns["platform"] == "web" && s.sampleBool(0.15) {
		title = strings.Repeat("Everything for the trail, now in the winter sale. ", 45)
	}
	s.trackEvent(v, "/", title, nil)
	if s.sampleBool(0.5) {
		results := s.IntN(40)
		if s.sampleBool(0.2) {
			results = -1 // the search service's timeout value
		}
		terms := simulate.PickOne(s.Faker, "tent", "waterproof bag", "stove gas", "socks")
		s.trackEvent(v, "/search", "Search", new(newShopData("search", object{"terms": terms, "resultCount": formatInteger(results)})))
	}

	var basket []simulate.Data
	basketID, cents := s.GenerateUUID(), 0
	for range 1 + s.IntN(3) {
		item := simulate.PickOne(s.Faker, catalogue...)
		entity, path := s.buildProductEntity(v, item), "/products/"+strings.ToLower(item.sku)
		s.trackEvent(v, path, item.name, nil, entity)
		if s.sampleBool(0.5) {
			s.trackEvent(v, path, item.name, new(newShopData("add_to_basket", object{"basketId": basketID})), entity)
			price, _ := strconv.Atoi(strings.Replace(item.price, ".", "", 1)) // the catalogue's prices all have two decimals
			basket, cents = append(basket, entity), cents+price
		}
	}
	if len(basket) > 0 && s.sampleBool(0.6) {
		details := object{"orderId": fmt.Sprint("A", 100000+len(s.events)), "total": json.Number(fmt.Sprintf("%d.%02d", cents/100, cents%100)), "currency": "EUR"}
		order := newShopData("order_placed", details)
		if v.released {
			order.Schema, details["voucherCode"] = lateSchema, simulate.PickOne[any](s.Faker, nil, nil, "WINTER10")
		}
		s.trackEvent(v, "/checkout/done", "Thank you", &order, basket...)
	}
}

func (s *shop) buildProductEntity(v *visit, item product) simulate.Data {
	if !v.newApp {
		return newShopData("product", object{"sku": item.sku, "name": item.name, "price": json.Number(item.price), "quantity": formatInteger(1)})
	}
	if s.sampleBool(0.015) {
		item.price = "on request"
	}
	return newShopData("product", object{"sku": item.sku, "productName": item.name, "price": item.price, "quantity": formatInteger(1)})
}

func (s *shop) trackEvent(v *visit, path, title string, event *simulate.Data, entities ...simulate.Data) {
	v.at = v.at.Add(time.Duration(5000+s.IntN(90000)) * time.Millisecond)
	tracked := simulate.Tracked{Atomic: maps.Clone(v.columns), Contexts: simulate.WrapEntities(append(entities, v.customer...)...)}
	maps.Copy(tracked.Atomic, simulate.Row{
		"event": "page_view", "event_id": s.GenerateUUID(), "event_fingerprint": fmt.Sprintf("%016x%016x", s.Uint64(), s.Uint64()),
		"page_url": "https://shop.example.com" + path, "page_urlpath": path, "page_title": title,
		"dvce_created_tstamp": simulate.FormatTime(v.at.Add(-450 * time.Millisecond)), "dvce_sent_tstamp": simulate.FormatTime(v.at.Add(-200 * time.Millisecond)),
	})
	if event != nil {
		tracked.Atomic["event"], tracked.Unstruct = "unstruct", simulate.WrapEvent(*event)
	}
	if address := tracked.Atomic["user_ipaddress"]; address == "unknown" {
		tracked.EnrichmentFailures = []simulate.EnrichmentFailure{{
			ID: "iab-spiders-and-robots", Field: "user_ipaddress", Value: "unknown",
			Schema: "iglu:com.snowplowanalytics.snowplow.enrichments/iab_spiders_and_robots_enrichment/jsonschema/1-0-0",
		}}
	}
	s.collectEvent(tracked, v.at)
	if v.newApp && s.sampleBool(0.03) { // on a poor connection the app sends an event again
		s.collectEvent(tracked, v.at.Add(30*time.Second))
	}
}

func (s *shop) collectEvent(tracked simulate.Tracked, at time.Time) {
	tracked.Atomic = maps.Clone(tracked.Atomic)
	tracked.Atomic["collector_tstamp"], tracked.Atomic["etl_tstamp"] = simulate.FormatTime(at), simulate.FormatTime(at.Add(time.Second))
	s.events = append(s.events, collectedEvent{tracked, at})
}

func newShopData(name string, data object) simulate.Data {
	return simulate.Data{Schema: "iglu:com.example.shop/" + name + "/jsonschema/1-0-0", Data: data}
}

func formatInteger(n int) json.Number { return json.Number(strconv.Itoa(n)) }
