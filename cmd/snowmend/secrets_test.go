package main

import (
	"encoding/base64"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/iancoleman/strcase"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/settings"
)

const (
	secretMarker = "telltale"
	secretJSON   = `{"data": {"enabled": true, "salt": "` + secretMarker + `", "list": [1, ` + secretMarker + `]}}`
)

var (
	secretBase64 = base64.StdEncoding.EncodeToString([]byte(secretJSON))
	// secretFileContents are pasted where a path belongs.
	secretFileContents = []string{
		secretJSON, secretBase64, "{salt = a, key = " + secretMarker + "}", "pii = []\nsalt = " + secretMarker,
		"-----BEGIN PRIVATE KEY----- " + secretMarker,
	}
)

// isolateProcess clears the developer's settings, and removes the signal handlers that runCommandLine installs.
func isolateProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	for field := range reflect.TypeFor[settings.Flags]().Fields() {
		t.Setenv("SNOWMEND_"+strcase.ToScreamingSnake(field.Name), "")
	}
	t.Cleanup(func() { signal.Reset(os.Interrupt, syscall.SIGTERM) })
}

// runAndCheckOutput runs a command line in this process, and fails the test if its output has a secret.
func runAndCheckOutput(t *testing.T, args ...string) exit.Status {
	t.Helper()
	file, err := os.Create("output.txt")
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = file, file
	status := runCommandLine(args)
	os.Stdout, os.Stderr = stdout, stderr
	_ = file.Close()
	output, err := os.ReadFile(file.Name())
	if err != nil || strings.Contains(string(output), secretMarker) || strings.Contains(string(output), secretBase64[40:60]) {
		t.Errorf("%q printed a secret: %v\n%s", args, err, output)
	}
	return status
}

func writeSecretsFixture(t *testing.T, settingsText string) {
	t.Helper()
	for name, text := range map[string]string{
		settings.FileName: settingsText,
		"fix.yaml":        `rules: [{match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}}]`,

		"schemas/com.acme/user/jsonschema/1-0-0": `{"type": "object"}`,
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoFlagOrArgumentEchoesFileContent(t *testing.T) {
	isolateProcess(t)
	commandCount := 0
	for _, command := range newParser(&globalFlags{}).Model.Leaves(false) {
		commandCount++
		words := strings.Fields(command.FullPath())[1:]
		for i, flag := range slices.Concat(command.AllFlags(false)...) {
			content := secretFileContents[i%len(secretFileContents)]
			for _, tail := range [][]string{{"--" + flag.Name + "=" + content}, append([]string{"--" + flag.Name}, strings.Fields(secretJSON)...)} {
				if status := runAndCheckOutput(t, slices.Concat(words, tail)...); status != exit.Usage {
					t.Errorf("%q %q: status = %s, expected usage", words, tail, status)
				}
			}
		}
	}
	if commandCount < len(commands) {
		t.Errorf("checked %d of %d commands", commandCount, len(commands))
	}
}

func TestNoSettingEchoesASecret(t *testing.T) {
	isolateProcess(t)
	secrets := append([]string{
		"postgres://ann:a/b" + secretMarker + "@127.0.0.1:1/db", "other://name?password=" + secretMarker, "Host=127.0.0.1;PWD=" + secretMarker,
	}, secretFileContents...)
	for field := range reflect.TypeFor[settings.Flags]().Fields() {
		key := strcase.ToSnake(field.Name)
		values := secrets
		if key == "pii" || key == "iglu" {
			values = append([]string{secretMarker}, secrets...) // the salt or the API key itself
		}
		for _, value := range values {
			for _, source := range []string{"flag", "variable", "file"} {
				t.Run(key+" "+source, func(t *testing.T) {
					settingsText, flags := "", []string{"--json"}
					switch source {
					case "flag":
						flags = append(flags, "--"+strcase.ToKebab(key), value)
					case "variable":
						t.Setenv("SNOWMEND_"+strings.ToUpper(key), value)
					case "file":
						settingsText = key + ": " + strconv.Quote(value) + "\n"
					}
					if key != "iglu" {
						settingsText += "iglu: .\n"
					}
					writeSecretsFixture(t, settingsText)
					runAndCheckOutput(t, append([]string{"doctor"}, flags...)...)
					if key == "pii" || key == "iglu" {
						runAndCheckOutput(t, append([]string{"test", "fix.yaml"}, flags...)...)
					}
				})
			}
		}
	}
}

func TestNoVendorOrParserVariableEchoesFileContent(t *testing.T) {
	isolateProcess(t)
	for _, content := range secretFileContents {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", content)
		if !slices.Contains(findSecrets(nil), content) {
			t.Errorf("findSecrets() lacks %q", content)
		}
		t.Setenv("SNOWMEND_LOG_JSON", strings.ReplaceAll(content, "salt", "SALT")) // the parser quotes it in lower case
		runAndCheckOutput(t, "doctor")
	}
}
