//go:build !linux

package postgres

func serverAccount() (account, error) { return account{}, nil }
