package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// serverAccount is nobody when the tests run as root, because PostgreSQL does not run as root.
func serverAccount() (account, error) {
	process := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT} // a killed test takes its server along
	if os.Geteuid() != 0 {
		return account{process: process}, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return account{}, fmt.Errorf("PostgreSQL cannot run as root: %w", err)
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	process.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	// Root's own TMPDIR may be closed to others.
	return account{process: process, tempRoot: "/tmp", uid: uid, gid: gid}, errors.Join(uidErr, gidErr)
}
