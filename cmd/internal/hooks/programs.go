package hooks

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
)

// An effect is the most that a program does to the files that it names.
type effect int

const (
	unknown  effect = iota // it may read or write any of them, and its words may be code
	none                   // its words are only text
	lists                  // it shows names and sizes
	reads                  // it shows what they hold
	searches               // it reads all but the first, which is a pattern
	packs                  // it reads whole folders, and may write
	alters                 // it removes or changes them, folders included, and shows nothing
	touches                // it makes them, and shows nothing
	copies                 // it reads them into the last
	moves                  // it takes them to the last, or gives them that name too
)

var effects = func() map[string]effect {
	all := map[string]effect{}
	for e, names := range map[effect]string{
		none:  "echo printf : true false basename dirname pwd which export unset read sleep",
		lists: "ls stat file du wc test [ find tree realpath readlink cd pushd",
		reads: "cat head tail less more nl tac cut diff cmp jq od xxd hexdump strings " +
			"base64 md5sum sha1sum sha256sum shasum bat column",
		searches: "grep egrep fgrep rg ag",
		packs:    "tar zip 7z",
		alters:   "rm rmdir unlink shred truncate chmod chown chgrp",
		touches:  "touch mkdir tee",
		copies:   "cp install rsync scp",
		moves:    "mv ln",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = e
		}
	}
	return all
}()

func effectOf(c shell.Command) effect {
	switch verb := append(c.Operands(), "")[0]; c.Name {
	case "sed":
		// Its script can write a file too, and a script that only prints has no w.
		if !c.HasFlag("if", "in-place", "file") && !sedWrites.MatchString(strings.Join(c.Args, "\n")) {
			return reads
		}
	case "awk":
		if !c.HasFlag("if") && !awkWrites.MatchString(strings.Join(c.Args, "\n")) {
			return reads
		}
	case "sort":
		if !c.HasFlag("o", "output") {
			return reads
		}
	case "git":
		onlyLists := slices.Contains([]string{"add", "commit", "status", "ls-files", "check-ignore"}, verb)
		switch {
		case onlyLists && !c.HasFlag("pvF", "patch", "verbose", "file"):
			return lists
		case slices.Contains([]string{"diff", "log", "show", "blame"}, verb) && !c.HasFlag("", "output"):
			return reads
		}
	}
	return effects[c.Name]
}

var (
	sedWrites = regexp.MustCompile(`(?m)(?:^|[^a-zA-Z]|/[gip]+)[wWe][ \t]`)
	awkWrites = regexp.MustCompile(`>|\||system`)
)

// redactkitVerb returns the first of the verbs that a redactkit command has among its words.
func redactkitVerb(c shell.Command, verbs ...string) string {
	for _, word := range c.Operands() {
		if c.Name == "redactkit" && slices.Contains(verbs, word) && !c.HasFlag("h", "help") {
			return word
		}
	}
	return ""
}

// destination splits the operands of cp and its kin.
func destination(c shell.Command) (sources []string, target string) {
	operands := c.Operands()
	for i, arg := range c.Args {
		if dir, ok := strings.CutPrefix(arg, "--target-directory="); ok {
			return operands, dir
		}
		namesTarget := arg == "-t" || strings.EqualFold(arg, "-Destination")
		if !namesTarget || i+1 == len(c.Args) {
			continue
		}
		if at := slices.Index(operands, c.Args[i+1]); at >= 0 {
			return slices.Delete(slices.Clone(operands), at, at+1), operands[at]
		}
	}
	if len(operands) < 2 {
		return operands, "."
	}
	return operands[:len(operands)-1], operands[len(operands)-1]
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
