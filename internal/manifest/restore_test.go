package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

const savedLine = `{"table":"event-manifest","region":"eu-west-1","item":{"etlTime":{"N":"1"},"eventId":{"S":"a"},"fingerprint":{"S":"b"}}}`

func writeFile(t *testing.T, content string) string {
	t.Helper()
	return filepath.Join(mt.WriteFiles(t, t.TempDir(), map[string]string{"file": content}), "file")
}

func TestRestoreNeverOverwrites(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	table := openTable(t, dynamo.URL, RateLimit{Workers: 4})
	events, newer := mt.GenerateEvents(0, 150, failed), mt.GenerateEvents(0, 20, replay)
	dynamo.PutItems(events)
	backup := newBackup(t, table)
	_, err := table.DeleteItems(t.Context(), selectRun(t, events), backup, ignoreProgress)
	mt.RequireNoError(t, err)
	dynamo.ShredEvents(newer)

	saved, err := ReadBackup(backup.path)
	mt.RequireNoError(t, err)
	for _, expected := range []RestoreResult{{130, 20}, {0, 150}} {
		restored, err := table.RestoreItems(t.Context(), saved, ignoreProgress)
		mt.RequireNoError(t, err)
		assertEqual(t, expected, restored)
		dynamo.AssertItems(newer, events[20:])
	}
	table.Name = "another"
	_, err = table.RestoreItems(t.Context(), saved, ignoreProgress)
	assertErrorContains(t, err, `not of "another"`)
}

func TestTruncatedBackupSupportsAppendAndRead(t *testing.T) {
	table := &Table{Name: mt.Table, Region: mt.Region}
	path := writeFile(t, "")
	for cut := 1; cut < len(savedLine); cut++ {
		mt.RequireNoError(t, os.WriteFile(path, []byte(savedLine+"\n"+savedLine[:cut]), 0o600))
		backup, err := NewBackup(path, table)
		mt.RequireNoError(t, err)
		mt.RequireNoError(t, backup.saveItems([]item{mt.GenerateEvents(0, 1, failed)[0].BuildItem()}))
		mt.RequireNoError(t, backup.Close())
		saved, err := ReadBackup(path)
		mt.RequireNoError(t, err)
		assertEqual(t, 2, saved.Items)
		assertEqual(t, []int{2}, saved.TruncatedLines)
	}
}

func TestInvalidBackupIsRejected(t *testing.T) {
	table := &Table{Name: mt.Table, Region: mt.Region}
	otherRegionLine := strings.Replace(savedLine, "eu-west-1", "us-east-1", 1)
	for content, cause := range map[string]string{
		mt.FormatTSV(mt.GenerateEvents(0, 1, failed)):   "file:1: not a line",
		"{\n" + savedLine[1:]:                           "file:2: not a line",
		savedLine + savedLine:                           "file:1: not a line",
		strings.Replace(savedLine, "etlTime", "etl", 1): "file:1: not a line",
		savedLine + "\n" + otherRegionLine:              "file:2: the items from here on are another table's",
		strings.Repeat("x", maxRecordBytes+1):           "file:1: the line is over the limit of 4 MiB",
		otherRegionLine:                                 "in us-east-1, not of",
	} {
		_, err := NewBackup(writeFile(t, content), table)
		assertErrorContains(t, err, cause)
	}
	saved, err := ReadBackup(writeFile(t, "\ufeff"+savedLine+"\r\n\r\n"+savedLine))
	mt.RequireNoError(t, err)
	assertEqual(t, 2, saved.Items)
}
