package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for name, testCase := range map[string]struct{ content, expected, expectedError string }{
		"UTF-8":              {content: "é\n", expected: "é\n"},
		"empty":              {},
		"UTF-8 with a mark":  {content: "\xef\xbb\xbfé\n", expected: "é\n"},
		"UTF-16LE":           {content: "\xff\xfe\xe9\x00\n\x00", expected: "é\n"},
		"UTF-16BE":           {content: "\xfe\xff\x00\xe9\x00\n", expected: "é\n"},
		"at the limit":       {content: "0123456789", expected: "0123456789"},
		"Windows-1252":       {content: "a\ncaf\xe9\n", expectedError: "line 2 is not UTF-8"},
		"UTF-16 but no mark": {content: "a\x00\n\x00", expectedError: "line 1 is not UTF-8"},
		"past the limit":     {content: "0123456789a", expectedError: "larger than the limit of 10 B"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "file")
			if err := os.WriteFile(path, []byte(testCase.content), 0o600); err != nil {
				t.Fatal(err)
			}
			actual, err := Read(path, 10)
			if testCase.expectedError != "" {
				if err == nil || !strings.HasPrefix(err.Error(), path+": "+testCase.expectedError) {
					t.Errorf("actual %v, expected %q", err, testCase.expectedError)
				}
			} else if err != nil || string(actual) != testCase.expected {
				t.Errorf("actual %q, %v; expected %q", actual, err, testCase.expected)
			}
		})
	}
}

func TestMissingFile(t *testing.T) {
	if _, err := Read(filepath.Join(t.TempDir(), "absent"), 10); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("actual %v", err)
	}
}
