package launch

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// An ownUserListener closes the loopback connections that another user of the machine makes.
// Only Linux says whose a connection is.
type ownUserListener struct{ net.Listener }

func (l ownUserListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !isAnotherUsers(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func isAnotherUsers(conn net.Conn) bool {
	from := conn.RemoteAddr().(*net.TCPAddr).Port
	to := conn.LocalAddr().(*net.TCPAddr).Port
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path) // other systems have none
		if user, ok := ownerIn(string(table), from, to); ok {
			return user != strconv.Itoa(os.Geteuid())
		}
	}
	return false
}

// ownerIn finds the user of the established socket between two ports, in one of Linux's tables.
func ownerIn(table string, from, to int) (user string, ok bool) {
	const local, remote, state, uid, established = 1, 2, 3, 7, "01"
	fromPort := fmt.Sprintf(":%04X", from)
	toPort := fmt.Sprintf(":%04X", to)
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) > uid && fields[state] == established &&
			strings.HasSuffix(fields[local], fromPort) && strings.HasSuffix(fields[remote], toPort) {
			return fields[uid], true
		}
	}
	return "", false
}
