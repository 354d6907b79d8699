package datafile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
)

// MaxLineBytes is the limit on one line. Kinesis and Pub/Sub stop at a fraction of it.
const MaxLineBytes = 16 << 20

const readBufferSize = 256 << 10

// ContentError is an error in a file's bytes, as opposed to an I/O error. It quotes none of them.
type ContentError string

func (e ContentError) Error() string { return string(e) }

// ErrLineTooLong is the only error after which ReadLines continues.
var ErrLineTooLong = ContentError(fmt.Sprintf("the line is over the limit of %d MiB", MaxLineBytes>>20))

const (
	errCorrupt  = ContentError("the file is truncated or corrupt here; replace it with a complete copy")
	errChecksum = ContentError("the file fails its gzip checksum, so the lines before this one may be corrupt too; replace it with an intact copy")
)

var unsupportedFormatsByMagic = map[string]string{
	"\x89LZO": "LZO", "\x28\xb5\x2f\xfd": "Zstandard", "\xfd7zX": "xz", "PK\x03\x04": "ZIP", "PAR1": "Parquet", "Obj\x01": "Avro",
}

// Line is a line without its line feed.
type Line struct {
	Number int
	Text   []byte // valid only until the next line is read
}

// ReadLines yields the lines that are not blank, and calls addProgress with the number of stored bytes in each read.
// With an error, only the line's Number is set.
func (f File) ReadLines(ctx context.Context, addProgress func(byteCount int64)) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		stored, err := f.Open(ctx)
		if err != nil {
			yield(Line{Number: 1}, err)
			return
		}
		defer stored.Close()
		source := &sourceReader{ctx: ctx, reader: stored, addProgress: addProgress}
		content, err := decodeContent(source)
		number := 1
		if err == nil {
			number, err = splitLines(content, yield)
		}
		if err != nil {
			yield(Line{Number: number}, source.classifyError(err))
		}
	}
}

// decodeContent detects compression and UTF-16 by their magic bytes, since a file's name may not show them.
func decodeContent(source io.Reader) (*bufio.Reader, error) {
	content := bufio.NewReaderSize(source, readBufferSize)
	peekMagic := func() string {
		magic, _ := content.Peek(4) // the next read repeats the error
		return string(magic)
	}
	switch magic := peekMagic(); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		decompressed, err := gzip.NewReader(content)
		if err != nil {
			return nil, err
		}
		content = bufio.NewReaderSize(decompressed, readBufferSize)
	case strings.HasPrefix(magic, "BZh"):
		content = bufio.NewReaderSize(bzip2.NewReader(content), readBufferSize)
	case unsupportedFormatsByMagic[magic] != "":
		return nil, ContentError(fmt.Sprintf("the file is in the %s format; convert it to lines of text, plain, gzip or bzip2", unsupportedFormatsByMagic[magic]))
	}
	if magic := peekMagic(); strings.HasPrefix(magic, "\xff\xfe") || strings.HasPrefix(magic, "\xfe\xff") {
		content = bufio.NewReaderSize(unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Reader(content), readBufferSize)
	}
	return content, nil
}

// splitLines returns the error that ends content early, and the number of the line that it interrupts.
func splitLines(content *bufio.Reader, yield func(Line, error) bool) (number int, err error) {
	var longLine []byte
	for number = 1; err == nil; number++ {
		var text []byte
		text, err = content.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			for longLine = append(longLine[:0], text...); errors.Is(err, bufio.ErrBufferFull) && len(longLine) <= MaxLineBytes; {
				text, err = content.ReadSlice('\n')
				longLine = append(longLine, text...)
			}
			text = longLine
		}
		if text = bytes.TrimSuffix(text, []byte("\n")); len(text) > MaxLineBytes {
			if text = nil; !yield(Line{Number: number}, ErrLineTooLong) {
				return number, nil
			}
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = content.ReadSlice('\n')
			}
		}
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
			return number, err
		}
		// Concatenated files can have a byte order mark on any line.
		if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) > 0 && !yield(Line{number, text}, nil) {
			break
		}
	}
	return number, nil
}

// sourceReader reports progress, and keeps its I/O error apart from those of a decompressor that reads it.
type sourceReader struct {
	ctx         context.Context
	reader      io.Reader
	addProgress func(byteCount int64)
	err         error
}

func (s *sourceReader) Read(buffer []byte) (byteCount int, err error) {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err == nil {
		byteCount, s.err = s.reader.Read(buffer)
		s.addProgress(int64(byteCount))
	}
	return byteCount, s.err
}

func (s *sourceReader) classifyError(err error) error {
	_, isClassified := errors.AsType[ContentError](err)
	switch {
	case s.err != nil && s.err != io.EOF: //nolint:errorlint // a wrapped EOF is a broken connection
		return s.err
	case isClassified:
		return err
	case errors.Is(err, gzip.ErrChecksum):
		return errChecksum
	}
	return errCorrupt
}
