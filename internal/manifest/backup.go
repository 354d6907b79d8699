package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// backupRecord is one line of a backup file. Table and Region prevent a restore into another table.
type backupRecord struct {
	Table  string `json:"table"`
	Region string `json:"region"`
	Item   item   `json:"item"`
}

// Backup is the file to which DeleteItems writes items before deleting them. It is created on the first write.
type Backup struct {
	path  string
	table *Table

	mutex sync.Mutex
	file  *os.File
	// writeErr blocks later writes, because a failed write may have left a partial line.
	writeErr error
}

// NewBackup prepares to write to path. An existing file is added to, and must be a backup of the same table.
func NewBackup(path string, table *Table) (*Backup, error) {
	saved, err := ReadBackup(path)
	if err == nil {
		err = saved.CheckTable(table)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot add to the backup file: %w", err)
	}
	return &Backup{path: path, table: table}, nil
}

// saveItems appends items to the file and returns after fsync.
func (b *Backup) saveItems(items []item) error {
	if len(items) == 0 {
		return nil
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, next := range items {
		if err := encoder.Encode(backupRecord{b.table.Name, b.table.Region, next}); err != nil {
			return fmt.Errorf("backing up an item: %w", errors.Unwrap(err))
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.writeErr == nil {
		b.writeErr = b.writeLines(lines.Bytes())
	}
	if b.writeErr != nil {
		return fmt.Errorf("stopped, since no item is deleted without a backup: %w; set --backup to a path with free disk space", b.writeErr)
	}
	return nil
}

func (b *Backup) writeLines(lines []byte) error {
	if b.file == nil {
		if err := b.openFile(); err != nil {
			return err
		}
	}
	if _, err := b.file.Write(lines); err != nil {
		return err
	}
	return b.file.Sync()
}

func (b *Backup) openFile() (err error) {
	if b.file, err = os.OpenFile(b.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	// Sync the parent directory, where the OS supports it, so that the new directory entry is durable.
	if directory, err := os.Open(filepath.Dir(b.path)); err == nil {
		_ = directory.Sync()
		_ = directory.Close()
	}
	info, err := b.file.Stat()
	if err == nil && info.Size() > 0 {
		_, err = b.file.WriteString("\n") // terminates a partial line left by a killed process
	}
	return err
}

// HasItems reports whether any item went to the file.
func (b *Backup) HasItems() bool { return b.file != nil }

// Close releases the file, all of which is on the disk already.
func (b *Backup) Close() error {
	if b.file == nil {
		return nil
	}
	return b.file.Close()
}
