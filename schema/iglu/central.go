package iglu

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema"
)

const igluCentralURL = "https://iglucentral.com"

// igluCentralVendors publish on Iglu Central, as do the vendors that extend one of these names with a dot.
var igluCentralVendors = strings.Fields(`
	com.adjust com.amazon.aws com.android.installreferrer com.apple com.callrail com.clearbit com.convertro com.getvero com.google
	com.hubspot com.iab.snowplow com.iterable com.mailchimp com.mailgun com.mandrill com.marketo com.maxmind com.mparticle.snowplow
	com.olark com.optimizely com.pagerduty com.parrable com.pingdom com.roku com.segment com.sendgrid com.snowplow com.snowplowanalytics
	com.statusgator com.unbounce com.urbanairship com.vimeo com.youtube com.zendesk.snowplow dev.amp.snowplow io.augur.snowplow
	io.growthbook io.redash io.snowplow nl.basjes org.ietf org.openweathermap org.schema org.w3 org.whatwg`)

// requiresIgluCentral reports whether a missing schema is probably on Iglu Central, and no registry is Iglu Central or a mirror.
// A registry that has another version of the schema counts as a mirror.
func (s *search) requiresIgluCentral(missing schema.Criterion) bool {
	if !slices.ContainsFunc(igluCentralVendors, func(vendor string) bool { return strings.HasPrefix(missing.Vendor+".", vendor+".") }) {
		return false
	}
	// Every mirror has this schema, which Enrich requires.
	contexts := schema.Key{Vendor: "com.snowplowanalytics.snowplow", Name: "contexts", Format: "jsonschema", Version: schema.Version{Model: 1}}
	if found, err := s.findSchema(contexts); found != nil || err != nil {
		return false
	}
	missing.Version = schema.Version{Model: schema.Any, Revision: schema.Any, Addition: schema.Any}
	versions, _ := s.listVersions(missing)
	return len(versions) == 0
}
