package validate

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestFormats(t *testing.T) {
	cases := map[string]struct{ valid, invalid []string }{
		"date": {[]string{"2024-02-29", "0001-01-01"}, []string{"2023-02-29", "2024-13-01", "2024-1-1", "2024-01-01T00:00:00Z"}},
		"date-time": {
			[]string{"2024-02-29T23:59:59Z", "2024-01-01t00:00:00.123456789z", "2024-01-01 00:00:00+00:00", "2024-01-01T00:00:00-00:30", "2024-01-01T00:00:00+18:00"},
			[]string{
				"2024-01-01", "12:00:00Z", "2024-01-01T00:00:00", "2024-01-01T24:00:00Z", "2024-04-31T00:00:00Z", "2024-01-01T00:00Z",
				"2024-01-01T00:00:00+0100", "2024-01-01T00:00:00-00:00", "2024-01-01T00:00:00+18:01", "2024-01-01T00:00:00.1234567890Z",
			},
		},
		"time":     {[]string{"12:00:00", "99:99:99.5"}, []string{"12:00", "12:00:00Z"}},
		"uuid":     {[]string{"2EB8AA08-aa98-11ea-b4aa-73b441d16380"}, []string{"2eb8aa08aa9811eab4aa73b441d16380", "2eb8aa08-aa98-11ea-b4aa-73b441d1638g"}},
		"hostname": {[]string{"a", "1.example.com", strings.Repeat("a", 63)}, []string{"-a", "a-", "a_b", "a.", strings.Repeat("a", 64)}},
		"ipv4":     {[]string{"0.0.0.0", "255.249.199.10"}, []string{"256.0.0.1", "01.2.3.4", "1.2.3", "::ffff:1.2.3.4"}},
		"ipv6":     {[]string{"::", "::ffff:1.2.3.4", "fe80::1"}, []string{"fe80::1%eth0", " ::1", "::1 ", "::1\n", "1.2.3.4", "12345::", "::1.2.3.04", "g::"}},
		"uri": {
			[]string{"https://u:p@example.com:80/a%20b?c=d/e#f?", "mailto:a@example.com", "a:", "http://[::1]/"},
			[]string{"//example.com", "example.com", "http://a/b c", "http://a/?b|c", "http://a/{b}", "http://a/é", "http://a/?b[]=1", "http://a/#b#c"},
		},
		"email": {
			[]string{
				"a@example.com", "o'neil+x.é@Sub.Example.CO.UK", `"a b@c"@example.org`, `a\ b@example.org`, "a@[192.0.2.1]", " a@example.com ",
				strings.Repeat("a", 64) + "@example.com",
			},
			[]string{
				"a@b", "a@example.test", "a@example.con", "Name <a@example.com>", "a..b@example.com", ".a@example.com", "a.@example.com", `a"b"@example.com`,
				"a@example.com.", "a@-example.com", "a@b@example.com", "a@192.0.2.1", "a@[192.0.2.256]", strings.Repeat("a", 65) + "@example.com",
			},
		},
		"duration":     {[]string{"P1Y2M3DT4H5M6.5S", "PT1M", "P2W"}, []string{"P", "PT", "P1H", "1D"}},
		"ip-address":   {[]string{"01.002.3.255"}, []string{"1.2.3.256"}},
		"alpha":        {[]string{"aZ"}, []string{"a1", "é"}},
		"alphanumeric": {[]string{"aZ1"}, []string{"a_"}},
		"phone":        {[]string{"+44 20 7946 0000"}, []string{"020 7946 0000", "+123456"}},
		"utc-millisec": {[]string{"1", "1700000000000.5"}, []string{"1.", "-1"}},
		"style":        {[]string{"color: red;"}, []string{"color", "a:b;;"}},
		"color":        {[]string{"#fff", "C0FFEE", "teal", "rgb(0, 128,255)", "rgb(1%,50%,100%)"}, []string{"pink", "rgb(0,0,256)", "rgb(0,0,1%)"}},
	}
	for name, format := range formats {
		matches, testCase := format.compileMatcher(), cases[name]
		if testCase.valid == nil {
			t.Fatalf("%s has no cases", name)
		}
		for _, text := range slices.Concat(testCase.valid, testCase.invalid, []string{""}) {
			if expected := slices.Contains(testCase.valid, text); matches(text) != expected {
				t.Errorf("%s %q: expected valid = %v", name, text, expected)
			}
		}
		for _, source := range format.Patterns {
			for _, flavour := range []regex.Flavour{regex.RE2, regex.Java, regex.POSIX} {
				if _, err := schematest.Must(regex.ParseGo(source)).RenderSearch(flavour); err != nil {
					t.Errorf("%s cannot be rendered for %s: %v", name, flavour, err)
				}
			}
		}
	}
	if _, enforced := LookupFormat("regex"); enforced {
		t.Error("Enrich ignores the format regex")
	}
}

func TestIPv6AgreesWithTheStandardLibrary(t *testing.T) {
	matches := formats["ipv6"].compileMatcher()
	var checkPrefix func(prefix string, groups int)
	checkPrefix = func(prefix string, groups int) {
		for _, ending := range []string{"", ":", "1", "ab", "1.2.3.4", "1.2.3.4:1"} {
			address, err := netip.ParseAddr(prefix + ending)
			if expected := err == nil && address.Is6(); matches(prefix+ending) != expected {
				t.Errorf("%q: expected valid = %v", prefix+ending, expected)
			}
		}
		if groups < 9 {
			checkPrefix(prefix+"1:", groups+1)
			checkPrefix(prefix+"f::", groups+1)
		}
	}
	for _, start := range []string{"", ":", "::"} {
		checkPrefix(start, 0)
	}
}

func TestTLDsAreSortedForSearch(t *testing.T) {
	if names := ListTLDs(); len(names) < 1500 || !slices.IsSorted(names) {
		t.Errorf("%d names, from %s", len(names), names[0])
	}
}
