package escape

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/httpserve"
)

// networkPrograms exist to talk to another host.
var networkPrograms = strings.Fields(`curl wget http https xh httpie aria2c grpcurl websocat wscat lynx w3m
	nc ncat netcat socat telnet ssh scp sftp ftp lftp tftp sshpass dig nslookup host ping traceroute whois
	mail mailx sendmail mutt msmtp swaks gh glab aws gcloud gsutil az rclone
	invoke-webrequest invoke-restmethod iwr irm`)

var (
	anyURL = regexp.MustCompile(`(?i)\b[a-z][a-z0-9+]*://[^\s'"` + "`" + `]+`)
	// bareLoopback is a URL as curl also takes it.
	bareLoopback = regexp.MustCompile(`^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:/|$)`)
	bareHost     = regexp.MustCompile(`(?i)^(?:[a-z0-9-]+\.)+[a-z0-9]{1,24}(?::\d+)?(?:[/?]|$)`)
	remotePath   = regexp.MustCompile(`^[^/\s]+:`)
	networkCall  = regexp.MustCompile(`(?i)\b(?:requests\.|httpx\.|urlopen|urllib\.request|http\.client|aiohttp|smtplib|` +
		`socket\.|fetch\s*\(|axios|https?['"]?\)?\.(?:get|request)|net['"]?\)?\.connect|Net::|LWP|HTTP::|curl|wget|` +
		`file_get_contents\s*\(\s*['"]http)`)
	commandStart = regexp.MustCompile("(?m)(?:^|[;|&(`'\"]|sudo )\\s*([\\w./-]+) ")
)

func isNetworkProgram(arg string) bool {
	return slices.Contains(networkPrograms, programName(arg)) || programName(arg) == "rsync"
}

// talksToHost reports whether a command plainly talks to a host other than this one.
func talksToHost(program string, args []string) bool {
	switch {
	case program == "rsync":
		return slices.ContainsFunc(args, remotePath.MatchString)
	case program == "openssl":
		return slices.Contains(args, "s_client")
	case program == "open", program == "xdg-open":
		return slices.ContainsFunc(args, isRemoteURL)
	case languages[program] == sqlLanguage:
		return namesRemoteDatabase(args)
	case program == "curl", program == "wget":
		return !namesOnlyLoopback(args)
	}
	return isNetworkProgram(program)
}

func isRemoteURL(text string) bool {
	return slices.ContainsFunc(anyURL.FindAllString(text, -1), func(address string) bool {
		parsed, err := url.Parse(address)
		return err != nil || parsed.Host != "" && !httpserve.IsLoopback(parsed.Host)
	})
}

func namesRemoteDatabase(args []string) bool {
	cmd := command{args: slices.Clone(args)}
	for _, host := range cmd.cutOption("h", "--host") {
		if bareHost.MatchString(host) && !httpserve.IsLoopback(host) {
			return true
		}
	}
	return slices.ContainsFunc(args, func(arg string) bool { return !strings.Contains(arg, " ") && isRemoteURL(arg) })
}

// dataFlags of curl and wget take a value that is no address.
var dataFlags = strings.Fields(`-H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form
	-u --user -o --output -O -b --cookie -w -m --max-time`)

func namesOnlyLoopback(args []string) bool {
	found := false
	for i, arg := range args {
		switch {
		case i > 0 && slices.Contains(dataFlags, args[i-1]) && (args[i-1] != "-O" || !anyURL.MatchString(arg)):
		case bareLoopback.MatchString(arg):
			found = true
		case isRemoteURL(arg), bareHost.MatchString(arg), strings.HasPrefix(arg, computed):
			return false
		case anyURL.MatchString(arg):
			found = true
		}
	}
	return found
}

// codeTalksToHost reports whether a program's code plainly does, and not to this host alone.
func codeTalksToHost(code string) bool {
	return networkCall.MatchString(code) && (isRemoteURL(code) || !anyURL.MatchString(code))
}

// remoteProgramIn looks for a program that talks to another host, in a text that cannot be parsed.
func remoteProgramIn(text string) string {
	for _, match := range commandStart.FindAllStringSubmatch(text, -1) {
		if isNetworkProgram(match[1]) {
			return programName(match[1])
		}
	}
	return ""
}
