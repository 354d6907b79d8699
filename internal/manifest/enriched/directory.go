// Package enriched reads the keys of the events in one run's directory of enriched TSV.
package enriched

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/internal/exit"
)

// ErrBadDirectory means that the path does not hold one run's enriched events, readable to the end.
var ErrBadDirectory = exit.Usage.Errorf("not a readable run directory")

// Directory lists the files of one run.
type Directory struct {
	Path  string
	files []datafile.File
}

// GetSize is the number of bytes stored.
func (f *Directory) GetSize() int64 { return datafile.SumSizes(f.files) }

// OpenDirectory lists a run directory, on disk or in a bucket.
func OpenDirectory(ctx context.Context, path string, loadAWSConfig datafile.AWSConfigLoader) (*Directory, error) {
	files, err := datafile.ListFiles(ctx, path, loadAWSConfig)
	switch {
	case errors.Is(err, datafile.ErrInvalidPath):
		return nil, fmt.Errorf("%w: %w", ErrBadDirectory, err)
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, fmt.Errorf("%s is %w: it contains no files; check the path", path, ErrBadDirectory)
	case files[0].RelativePath == "":
		return nil, fmt.Errorf("%s is %w: it is a file; specify the run's directory", path, ErrBadDirectory)
	}
	for _, file := range files {
		// Cleaning an entire archive would delete the items of successfully loaded runs.
		if subdirectory, _, isNested := strings.Cut(file.RelativePath, "/"); isNested {
			return nil, fmt.Errorf("%s is %w: it contains the subdirectory %q; specify the directory that contains one run's files", path, ErrBadDirectory, subdirectory)
		}
	}
	return &Directory{path, files}, nil
}
