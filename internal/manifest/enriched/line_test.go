package enriched

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
	"uuid"

	"github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

var sample = manifesttest.GenerateEvents(1, 2, manifesttest.RunTime(4))[0]

func replaceField(index int, value string) string {
	fields := strings.Split(sample.FormatLine(), "\t")
	fields[index] = value
	return strings.Join(fields, "\t")
}

func TestMalformedLinesNameTheCauseButNotTheValue(t *testing.T) {
	for text, cause := range map[string]string{
		"secret,2026-03-01":                                           "this line has 1",
		replaceField(9, "secret\tsecret"):                             "this line has 132",
		replaceField(idField, "secret"):                               "event_id (field 7)",
		replaceField(etlField, "01/03/2026 4:00"):                     "etl_tstamp (field 3)",
		replaceField(etlField, ""):                                    "etl_tstamp (field 3)",
		replaceField(fingerprintField, "\xff"):                        "event_fingerprint (field 130)",
		replaceField(fingerprintField, strings.Repeat("secret", 200)): "event_fingerprint (field 130)",
	} {
		if _, err := parseLine([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("actual %v, expected %q", err, cause)
		}
	}
}

func TestParseTimeIsUTC(t *testing.T) {
	expected := time.Date(2026, 3, 1, 4, 0, 7, 0, time.UTC)
	for _, text := range []string{
		"2026-03-01-04-00-07", "run=2026-03-01-04-00-07", "run=2026-03-01-04-00-07/",
		"2026-03-01 04:00:07", "2026-03-01T04:00:07", "2026-03-01T04:00:07Z", "2026-03-01T06:00:07+02:00",
	} {
		if actual, err := ParseTime(text); err != nil || actual != expected {
			t.Errorf("%s: actual %v, %v", text, actual, err)
		}
	}
	for _, text := range []string{"", "2026-03-01", "2026-03-01 04:00", "01/03/2026 04:00:07", "2026-02-30-04-00-07", "1772337607"} {
		if actual, err := ParseTime(text); err == nil {
			t.Errorf("%q was read as %v", text, actual)
		}
	}
}

// Whatever is accepted must be a key that DynamoDB takes, from the fields that a plain split finds.
func FuzzParseLine(f *testing.F) {
	for _, seed := range []string{
		"", strings.Repeat("\t", fieldCount-1), replaceField(52, ""), replaceField(fingerprintField, ""),
		replaceField(idField, strings.ToUpper(sample.ID)), replaceField(etlField, "2026-03-01T06:00:07+02:00"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		actual, err := parseLine([]byte(text))
		if err != nil {
			return
		}
		fields := strings.Split(text, "\t")
		etlTime, _ := ParseTime(fields[etlField])
		expected := line{Key{uuid.MustParse(fields[idField]).String(), fields[fingerprintField]}, etlTime.Unix()}
		if len(fields) != fieldCount || actual != expected || !utf8.ValidString(actual.Fingerprint) || len(actual.Fingerprint) > maxFingerprint {
			t.Errorf("%d fields gave %v, expected %v", len(fields), actual, expected)
		}
	})
}
