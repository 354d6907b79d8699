package naming

import "testing"

func TestNormalizeNames(t *testing.T) {
	// An empty expectation is an input that cannot be a vendor or a schema's name.
	for _, c := range []struct{ input, vendor, name, property string }{
		{"userID", "userid", "user_id", "user_id"},
		{"com.myCorp", "com_mycorp", "", "com_my_corp"},
		{"HTTPRequest", "httprequest", "httprequest", "http_request"},
		{"iOSVersion", "iosversion", "i_osversion", "i_os_version"},
		{"URLs", "urls", "urls", "ur_ls"},
		{"org.w3", "org_w3", "", "org_w3"},
		{"address1", "address1", "address1", "address1"},
		{"sha256Hash", "sha256hash", "sha256_hash", "sha256_hash"},
		{"1st", "1st", "1st", "_1st"},
		{"link-Click", "link_click", "link_click", "link_click"},
		{"a__B", "a__b", "a__b", "a__b"},
		{"$price", "", "", "_price"},
		{"café", "", "", "caf_"},
		{"日本", "", "", "__"},
		{"😀", "", "", "_"},
		{" a", "", "", "_a"},
		{"İl", "", "", "i_l"},
		{"", "", "", ""},
	} {
		if actual := NormalizeVendor(c.input); c.vendor != "" && actual != c.vendor {
			t.Errorf("NormalizeVendor(%q) = %q, expected %q", c.input, actual, c.vendor)
		}
		if actual := NormalizeSchemaName(c.input); c.name != "" && actual != c.name {
			t.Errorf("NormalizeSchemaName(%q) = %q, expected %q", c.input, actual, c.name)
		}
		if actual := NormalizeProperty(c.input); actual != c.property {
			t.Errorf("NormalizeProperty(%q) = %q, expected %q", c.input, actual, c.property)
		}
	}
}

func TestColumns(t *testing.T) {
	if actual := EventColumn("com.google.ga4", "page-View", 12); actual != "unstruct_event_com_google_ga4_page_view_12" {
		t.Errorf("event column is %s", actual)
	}
	if actual := EntityColumn("org.w3", "PerformanceTiming", 1); actual != "contexts_org_w3_performance_timing_1" {
		t.Errorf("entity column is %s", actual)
	}
}
