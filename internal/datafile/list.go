// Package datafile lists and reads files of lines, on disk or in a bucket, plain or compressed.
package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// ErrInvalidPath means that a path does not exist, or is a URL that is not supported.
var ErrInvalidPath = errors.New("invalid path")

// File is a local file, an object in a bucket, or a stream.
type File struct {
	Name string // the path or URL
	// RelativePath is the slash-separated path in the listed directory, or "" if the listed path is the file itself.
	RelativePath string
	Size         int64 // as stored; 0 for a stream
	Open         func(context.Context) (io.ReadCloser, error)
}

// AWSConfigLoader loads the AWS SDK's configuration. It is called only for an S3 URL.
type AWSConfigLoader func(context.Context) (aws.Config, error)

// ListFiles lists the file at path, or the files under it at any depth in lexical order, without metadata files.
// path is local, or a URL with the scheme s3, s3a, s3n or gs.
func ListFiles(ctx context.Context, path string, loadAWSConfig AWSConfigLoader) ([]File, error) {
	if scheme, location, isURL := strings.Cut(path, "://"); isURL {
		return listBucket(ctx, strings.ToLower(scheme), location, loadAWSConfig)
	}
	files, err := listLocal(path, "", nil)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %s: %w", ErrInvalidPath, pathErr.Path, pathErr.Err)
	}
	return files, err
}

// listLocal follows symbolic links, except to one of ancestors, the directories that are being listed.
func listLocal(path, relativePath string, ancestors []fs.FileInfo) (files []File, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []File{{path, relativePath, info.Size(), func(context.Context) (io.ReadCloser, error) { return os.Open(path) }}}, nil
	case slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }):
		return nil, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if isMetadata(entry.Name()) {
			continue
		}
		children, err := listLocal(filepath.Join(path, entry.Name()), strings.TrimPrefix(relativePath+"/"+entry.Name(), "/"), append(ancestors, info))
		if err != nil {
			return nil, err
		}
		files = append(files, children...)
	}
	return files, nil
}

// isMetadata reports whether name is an entry of Hadoop, Beam, an S3 console or an OS, such as _SUCCESS or a .crc file.
func isMetadata(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, ".lzo.index")
}

// SumSizes returns the number of bytes stored in files.
func SumSizes(files []File) (totalBytes int64) {
	for _, file := range files {
		totalBytes += file.Size
	}
	return totalBytes
}
