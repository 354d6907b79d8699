package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/schema/schematest"
)

func newStream(reader io.Reader) File {
	return File{Open: func(context.Context) (io.ReadCloser, error) { return io.NopCloser(reader), nil }}
}

// formatLines returns NUMBER:TEXT or NUMBER:!ERROR for each line, cut to 20 bytes, between bars.
func formatLines(ctx context.Context, file File) string {
	var lines []string
	for line, err := range file.ReadLines(ctx, func(int64) {}) {
		text := strings.TrimSpace(string(line.Text))
		if err != nil {
			text = "!" + err.Error()
		}
		lines = append(lines, fmt.Sprintf("%d:%.20s", line.Number, text))
	}
	return strings.Join(lines, "|")
}

func TestReadLines(t *testing.T) {
	compressed, bzip2 := mt.CompressGzip("one\ntwo\n"), string(schematest.Must(os.ReadFile("testdata/lines.bz2")))
	utf16 := schematest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("one\r\ntwo\r\n"))
	longest, partial := strings.Repeat("x", MaxLineBytes), mt.CompressGzip("one\ntwo")
	for name, testCase := range map[string]struct{ content, expected string }{
		"plain":              {"one\ntwo\n", "1:one|2:two"},
		"empty":              {"", ""},
		"no last line feed":  {"one\ntwo", "1:one|2:two"},
		"BOM and CRLF":       {"\ufeffone\r\n \r\n\ufefftwo\r\n", "1:one|3:two"},
		"UTF-16":             {utf16, "1:one|2:two"},
		"UTF-16 in gzip":     {mt.CompressGzip(utf16), "1:one|2:two"},
		"two gzip members":   {compressed + compressed, "1:one|2:two|3:one|4:two"},
		"bzip2":              {bzip2, "1:one|2:two"},
		"truncated gzip":     {partial[:len(partial)-6], "1:one|2:!the file is truncat"},
		"gzip header only":   {compressed[:3], "1:!the file is truncat"},
		"wrong checksum":     {compressed[:len(compressed)-8] + "12345678", "1:one|2:two|3:!the file fails its "},
		"truncated bzip2":    {bzip2[:20], "1:!the file is truncat"},
		"LZO":                {"\x89LZO\x00\r\n\x1a\n", "1:!the file is in the "},
		"longest line":       {longest + "\ntwo", "1:" + longest[:20] + "|2:two"},
		"one byte too long":  {longest + "x\ntwo", "1:!the line is over th|2:two"},
		"last line too long": {"one\n" + longest + longest, "1:one|2:!the line is over th"},
	} {
		if actual := formatLines(t.Context(), newStream(strings.NewReader(testCase.content))); actual != testCase.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, testCase.expected)
		}
	}
}

func TestIOErrorIsNotContentError(t *testing.T) {
	for _, start := range []string{"", "one\ntw", mt.CompressGzip("one\ntwo\n")[:15]} {
		var lastErr error
		for line, err := range newStream(io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF))).ReadLines(t.Context(), func(int64) {}) {
			if lastErr = err; err == nil && string(line.Text) != "one" {
				t.Errorf("%q: yielded the partial line %q", start, line.Text)
			}
		}
		if !errors.Is(lastErr, io.ErrUnexpectedEOF) {
			t.Errorf("%q: actual %v, expected the reader's error", start, lastErr)
		}
	}
}

type infiniteReader struct{}

func (infiniteReader) Read(buffer []byte) (int, error) {
	return copy(buffer, strings.Repeat("x", len(buffer))), nil
}

func TestUnterminatedLineIsRejectedAtLimit(t *testing.T) {
	var byteCount int64
	for _, err := range newStream(infiniteReader{}).ReadLines(t.Context(), func(added int64) { byteCount += added }) {
		if !errors.Is(err, ErrLineTooLong) || byteCount > MaxLineBytes+2*readBufferSize {
			t.Errorf("actual %v after %d bytes", err, byteCount)
		}
		break
	}
}
