package admin

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/delegation"
)

const configName = "config.toml"

// A textFile is config.toml or profiles/<name>.toml.
type textFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Revision is that of the text which an edit started from.
	Revision string `json:"revision"`
}

// textFiles returns the files whole. A revision is keyed, since it covers lines that are not sent.
func (s *Server) textFiles(d *edit.Draft) (files []textFile) {
	add := func(name string, data []byte) {
		mac := hmac.New(sha256.New, []byte(s.options.Token))
		mac.Write(data)
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		files = append(files, textFile{Name: name, Text: string(text), Revision: fmt.Sprintf("%.12x", mac.Sum(nil))})
	}
	add(configName, d.Text)
	for _, name := range d.ProfileNames() {
		if data, err := d.Profile(name); err == nil {
			add("profiles/"+name+".toml", data)
		}
	}
	return files
}

func (s *Server) getFiles(context.Context, none) (object, error) {
	d, err := s.store.Read()
	files := s.textFiles(d)
	files[0].Text = edit.Conceal(files[0].Text)
	return object{"files": files}, err
}

type editedFiles struct{ Files []textFile }

// applyFiles puts edited files into a draft.
func (s *Server) applyFiles(d *edit.Draft, edited []textFile) error {
	now := s.textFiles(d)
	for _, file := range edited {
		i := slices.IndexFunc(now, func(f textFile) bool { return f.Name == file.Name })
		switch {
		case i < 0:
			return badParams("a file's name must be one that config.get gave")
		case file.Revision != now[i].Revision:
			return fmt.Errorf("%s: %w", file.Name, edit.ErrConflict)
		case file.Name == configName:
			text, err := edit.Reveal(file.Text, now[i].Text)
			if err != nil {
				return err
			}
			d.Text = []byte(text)
		default:
			d.SetProfile(strings.TrimSuffix(strings.TrimPrefix(file.Name, "profiles/"), ".toml"), []byte(file.Text))
		}
	}
	return nil
}

// checkConfig reports every mistake for which a proxy would refuse calls.
func (s *Server) checkConfig(d *edit.Draft) error {
	cfg, _, err := delegation.ParseConfig(s.store.Home.ConfigPath(), d.Text)
	if err == nil {
		_, err = delegation.NewOrg(nil, cfg)
	}
	return errors.Join(s.store.Check(d, d.Config()), err)
}

func (s *Server) saveFiles(ctx context.Context, p editedFiles) (any, error) {
	return s.save(ctx, func(d *edit.Draft) error {
		if err := s.applyFiles(d, p.Files); err != nil {
			return err
		}
		if err := s.checkConfig(d); err != nil {
			return fmt.Errorf("nothing was saved, as %w", err)
		}
		return nil
	})
}

// A mistake is one line of a config's error. File is empty if it is in none of the files that can be edited.
type mistake struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Problem string `json:"problem"`
	// Comment is nil unless commenting out those lines removes the mistake and nothing else.
	Comment *edit.Lines `json:"comment"`
}

// checkFiles lists the mistakes that the files would have with the edits. It saves nothing.
func (s *Server) checkFiles(_ context.Context, p editedFiles) (object, error) {
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	if err := s.applyFiles(d, p.Files); err != nil {
		return nil, err
	}
	mistakes := []mistake{}
	if err := s.checkConfig(d); err != nil {
		files := s.textFiles(d)
		var seen []string // a syntax error is reported by each reader of the file
		for line := range strings.SplitSeq(err.Error(), "\n") {
			isHeading := strings.HasSuffix(line, ":")
			if !isHeading && !slices.Contains(seen, line) {
				seen = append(seen, line)
				mistakes = append(mistakes, s.locate(line, files))
			}
		}
	}
	return object{"mistakes": mistakes}, nil
}

var locatedMistake = regexp.MustCompile(`^(.*?):(\d+): (.*)$`)

func (s *Server) locate(message string, files []textFile) mistake {
	m := locatedMistake.FindStringSubmatch(message)
	if m == nil {
		return mistake{Problem: message}
	}
	name := m[1]
	if name == s.store.Home.ConfigPath() {
		name = configName
	}
	i := slices.IndexFunc(files, func(f textFile) bool { return f.Name == name })
	if i < 0 {
		return mistake{Problem: message}
	}
	found := mistake{File: name, Problem: m[3]}
	found.Line, _ = strconv.Atoi(m[2]) // it is digits
	found.Line, found.Comment = edit.Blame(files[i].Text, found.Line)
	return found
}
