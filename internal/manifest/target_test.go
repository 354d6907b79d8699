package manifest

import (
	"net/http"
	"strings"
	"testing"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

const configKeys = `"accessKeyId": "FROMFILE", "secretAccessKey": "hush"`

func buildConfigText(version, auth string) string {
	return `{"schema": "iglu:com.snowplowanalytics.snowplow.storage/amazon_dynamodb_config/jsonschema/` + version + `",
"data": {"name": "Manifest", "awsRegion": "ap-south-1", "dynamodbTable": "event-manifest",
` + auth + `}}`
}

func TestAConfigsKeysAndRegionSignTheRequests(t *testing.T) {
	signatures := make(chan string, 1)
	mt.UseAWS(t, mt.StartDynamo(t).StartProxy(func(_ string, _ http.ResponseWriter, r *http.Request) bool {
		signatures <- r.Header.Get("Authorization")
		return false
	}))
	for text, keyID := range map[string]string{
		buildConfigText("1-0-1", configKeys):                      "FROMFILE",
		buildConfigText("2-0-0", `"auth": {`+configKeys+`}`):      "FROMFILE",
		"\ufeff" + buildConfigText("2-0-0", "\"auth\": null\r\n"): "test",
	} {
		target, err := ReadConfig(writeFile(t, text))
		mt.RequireNoError(t, err)
		table, err := target.Open(t.Context(), RateLimit{Workers: 1})
		mt.RequireNoError(t, err)
		_, err = table.CountItems(t.Context(), selectRun(t, mt.GenerateEvents(0, 2, failed)), ignoreProgress)
		mt.RequireNoError(t, err)
		if signature := <-signatures; !strings.Contains(signature, "Credential="+keyID+"/") || !strings.Contains(signature, "/ap-south-1/") {
			t.Errorf("signed %q, expected key %s", signature, keyID)
		}
	}
}

func TestBadConfigsNameTheCauseButNoSecret(t *testing.T) {
	good := buildConfigText("1-0-0", configKeys)
	for text, cause := range map[string]string{
		"": "file:1:1: not valid JSON",
		strings.Replace(good, `"hush"`, "hush", 1):                  "file:3:47: not valid JSON",
		buildConfigText("2-0-0", `"auth": "hush"`):                  "cannot be a JSON string",
		buildConfigText("3-0-0", configKeys):                        "of version 1 or 2",
		buildConfigText("1-0-0", `"secretAccessKey": "hush"`):       "or neither",
		strings.Replace(good, "amazon_dynamodb", "redshift", 1):     "give the pipeline's amazon_dynamodb_config",
		strings.Replace(good, "dynamodbTable", "dynamodb_table", 1): `needs both "dynamodbTable"`,
	} {
		_, err := ReadConfig(writeFile(t, text))
		assertErrorContains(t, err, cause)
		if err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("the secret is in %q", err)
		}
	}
}
