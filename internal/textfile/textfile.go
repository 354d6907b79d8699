// Package textfile reads and decodes user-provided text files.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the file at path as UTF-8, as DecodeText does. Its errors include path.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%s: %w", path, newSizeLimitError(limit))
	}
	text, err := DecodeText(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func newSizeLimitError(limit int64) error {
	return fmt.Errorf("larger than the limit of %s", humanize.IBytes(uint64(limit)))
}

// DecodeText reads UTF-8, or UTF-16 that starts with a byte order mark, and returns UTF-8 with no mark.
// It rejects other encodings, and more than limit bytes.
func DecodeText(reader io.Reader, limit int64) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(raw)) > limit {
		return nil, newSizeLimitError(limit)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		line := 1 + bytes.Count(bytes.SplitN(text, []byte{0}, 2)[0], []byte("\n"))
		return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", line)
	}
	return text, nil
}
