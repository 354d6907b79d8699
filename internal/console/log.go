package console

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	redactedText = "[hidden]"
	// Redacting a shorter secret would corrupt unrelated words, and so reveal it.
	minSecretLength = 4
)

var passwordInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`) })

var secretParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)([?&][\w-]*(?:password|pwd|token|secret|key|sig|signature)=)[^&\s"']+`)
})

// AddSecrets keeps secrets out of logs and errors from now on.
func (c *Console) AddSecrets(secrets ...string) {
	c.err.mutex.Lock()
	defer c.err.mutex.Unlock()
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			quoted := strconv.Quote(secret) // as %q shows it
			c.err.secrets = append(c.err.secrets, secret, quoted[1:len(quoted)-1])
		}
	}
	slices.SortFunc(c.err.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	c.err.secrets = slices.Compact(c.err.secrets)
}

// RedactSecrets hides secrets in an error's text that is to become part of a result.
func (c *Console) RedactSecrets(text string) string { return c.err.redactSecrets(text) }

// errorStream is stderr, shared by logs, questions and the progress bar.
type errorStream struct {
	mutex   sync.Mutex
	writer  io.Writer
	secrets []string // longest first, since one may hold another
}

func (s *errorStream) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.writer.Write(text)
}

// replaceWriter replaces the writer with wrap(writer), and returns the previous one.
func (s *errorStream) replaceWriter(wrap func(io.Writer) io.Writer) io.Writer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before := s.writer
	s.writer = wrap(before)
	return before
}

func (s *errorStream) redactSecrets(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, redactedText)
	}
	text = passwordInURL().ReplaceAllString(text, "${1}"+redactedText+"@")
	return secretParameter().ReplaceAllString(text, "${1}"+redactedText)
}

func newLogger(stream *errorStream, options Options) *slog.Logger {
	level := slog.LevelInfo
	if options.Verbose {
		level = slog.LevelDebug
	} else if options.Quiet {
		level = slog.LevelWarn
	}
	settings := &slog.HandlerOptions{Level: level, ReplaceAttr: func(groups []string, attr slog.Attr) slog.Attr {
		if !options.LogJSON && groups == nil && slices.Contains([]string{slog.TimeKey, slog.LevelKey, slog.MessageKey}, attr.Key) {
			return slog.Attr{}
		}
		switch value := attr.Value; value.Kind() {
		case slog.KindTime:
			attr.Value = slog.TimeValue(value.Time().UTC())
		case slog.KindString, slog.KindAny:
			attr.Value = slog.StringValue(stream.redactSecrets(value.String()))
		}
		return attr
	}}
	if options.LogJSON {
		return slog.New(slog.NewJSONHandler(jsonEscaper{stream}, settings))
	}
	line := &lineBuffer{}
	return slog.New(lineHandler{slog.NewTextHandler(line, settings), line, stream})
}

// lineHandler writes the time, level and message as plain text before the attributes that its Handler formats.
type lineHandler struct {
	slog.Handler
	attributes *lineBuffer
	stream     *errorStream
}

type lineBuffer struct {
	sync.Mutex
	strings.Builder
}

func (h lineHandler) Handle(ctx context.Context, record slog.Record) error {
	h.attributes.Lock()
	defer h.attributes.Unlock()
	h.attributes.Reset()
	if err := h.Handler.Handle(ctx, record); err != nil {
		return err
	}
	line := fmt.Sprintf("%s %-5s %s %s", record.Time.UTC().Format(time.RFC3339), record.Level,
		EscapeControls(h.stream.redactSecrets(record.Message)), EscapeControls(strings.TrimSpace(h.attributes.String())))
	_, err := fmt.Fprintln(h.stream, strings.TrimSpace(line))
	return err
}

func (h lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h lineHandler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}
