package console

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Limits on displayed text that trackers control, in characters.
const (
	maxKeyLength   = 64
	maxValueLength = 256
)

// isControlCharacter reports whether char would move a terminal's cursor or reorder its text.
func isControlCharacter(char rune) bool {
	return unicode.IsControl(char) || unicode.In(char, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeControls escapes the characters that would move a terminal's cursor or reorder its text.
func EscapeControls(text string) string {
	var safe strings.Builder
	for _, char := range text {
		if isControlCharacter(char) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))
		} else {
			safe.WriteRune(char)
		}
	}
	return safe.String()
}

func escapeControlsPerLine(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = EscapeControls(line)
	}
	return strings.Join(lines, "\n")
}

// jsonEscaper escapes the control characters that JSON allows in a string, such as U+009B. Each write must be whole JSON values.
type jsonEscaper struct{ output io.Writer }

func (e jsonEscaper) Write(document []byte) (int, error) {
	var escaped strings.Builder
	for _, char := range string(document) {
		if char >= ' ' && isControlCharacter(char) {
			fmt.Fprintf(&escaped, `\u%04x`, char)
		} else {
			escaped.WriteRune(char)
		}
	}
	if _, err := io.WriteString(e.output, escaped.String()); err != nil {
		return 0, err
	}
	return len(document), nil
}

var keyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^.\[\]]+`) })

// TruncatePath bounds the length of a path into a payload, and of each of its keys.
func TruncatePath(path string) string {
	return TruncateValue(keyPattern().ReplaceAllStringFunc(path, func(key string) string { return truncateText(key, maxKeyLength) }))
}

// TruncateValue bounds the length of other text that a tracker sent, such as a schema URI.
func TruncateValue(text string) string { return truncateText(text, maxValueLength) }

// truncateText keeps the first maxLength characters of text, and adds an ellipsis if there were more.
func truncateText(text string, maxLength int) string {
	for offset := range text {
		if maxLength--; maxLength < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}
