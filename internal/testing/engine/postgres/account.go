package postgres

import (
	"os"
	"syscall"
)

// account is the system user that the server runs as. The zero value is the current one.
type account struct {
	process  *syscall.SysProcAttr
	tempRoot string
	uid, gid int
}

// chownPath makes the account the owner of path.
func (a account) chownPath(path string) error {
	if a.uid == 0 {
		return nil
	}
	return os.Chown(path, a.uid, a.gid)
}
