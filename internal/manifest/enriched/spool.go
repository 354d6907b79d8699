package enriched

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"
)

// partitionCount divides the keys that are in memory at once: about 4,000 of a million.
const partitionCount = 256

// Event is one key, however many lines carry it.
type Event struct {
	Key
	// ETLTimes has the etl_tstamp of each of its lines, in Unix seconds and without repeats.
	ETLTimes []int64
}

// spool keeps lines on disk, partitioned by key, so that repeats can be merged one partition at a time.
type spool struct {
	seed       maphash.Seed
	partitions [partitionCount]*partition
}

type partition struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

func (s *spool) addLine(parsed line) error {
	index := maphash.Comparable(s.seed, parsed.Key) % partitionCount
	if s.partitions[index] == nil {
		file, err := os.CreateTemp("", "snowmend-keys-")
		if err != nil {
			return wrapSpoolError(err)
		}
		_ = os.Remove(file.Name()) // unlinked now so that a killed process leaves no file; fails on Windows until the file is closed
		buffer := bufio.NewWriter(file)
		s.partitions[index] = &partition{file, buffer, gob.NewEncoder(buffer)}
	}
	return wrapSpoolError(s.partitions[index].encoder.Encode(parsed))
}

func (s *spool) visitEvents(visit func(Event) error) error {
	for _, partition := range s.partitions {
		if partition == nil {
			continue
		}
		times, err := partition.readTimes()
		if err != nil {
			return wrapSpoolError(err)
		}
		for key, etlTimes := range times {
			if err := visit(Event{key, etlTimes}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partition) readTimes() (map[Key][]int64, error) {
	if err := p.buffer.Flush(); err != nil {
		return nil, err
	}
	if _, err := p.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	times := map[Key][]int64{}
	for decoder := gob.NewDecoder(p.file); ; {
		var parsed line
		switch err := decoder.Decode(&parsed); {
		case errors.Is(err, io.EOF):
			return times, nil
		case err != nil:
			return nil, err
		case !slices.Contains(times[parsed.Key], parsed.ETLTime):
			times[parsed.Key] = append(times[parsed.Key], parsed.ETLTime)
		}
	}
}

func (s *spool) removeFiles() {
	for _, partition := range s.partitions {
		if partition != nil {
			_ = partition.file.Close() // scratch data
			_ = os.Remove(partition.file.Name())
		}
	}
}

func wrapSpoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping the run's keys in a temporary file: %w; set TMPDIR to a directory with free disk space", err)
}
