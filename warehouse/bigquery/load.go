package bigquery

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/snowmend/snowmend/warehouse"
)

const (
	maxRowBytes          = 100_000_000 // in a JSON file
	defaultUploadTimeout = time.Hour
)

func (s *session) GetMaxRowBytes() int { return maxRowBytes }

// LoadRows runs a load job, which is atomic and is not billed.
func (s *session) LoadRows(ctx context.Context, file warehouse.RowFile) error {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	content, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	id := newJobID(s.location)
	submit := func(ctx context.Context) (*bq.Job, error) {
		// Each attempt has a reader of its own, since the last one's upload may still be running.
		source := bq.NewReaderSource(io.NewSectionReader(content, 0, math.MaxInt64))
		source.SourceFormat = bq.JSON
		loader := s.getTableHandle(file.Table).LoaderFrom(source)
		loader.JobIDConfig, loader.JobTimeout, loader.Labels = id, s.options.Timeout, s.buildLabels()
		loader.CreateDisposition, loader.WriteDisposition = bq.CreateNever, bq.WriteAppend
		return loader.Run(ctx)
	}
	_, err = s.runJob(ctx, jobRequest{location: s.location, isWrite: true}, id, submit, cmp.Or(s.options.Timeout, defaultUploadTimeout))
	return err
}
