package admin

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/cmd/internal/edit"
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
		files = append(files, textFile{name, string(text), fmt.Sprintf("%.12x", mac.Sum(nil))})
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

func (s *Server) saveFiles(ctx context.Context, p struct{ Files []textFile }) (any, error) {
	return s.save(ctx, func(d *edit.Draft) error {
		now := s.textFiles(d)
		for _, file := range p.Files {
			switch i := slices.IndexFunc(now, func(f textFile) bool { return f.Name == file.Name }); {
			case i < 0:
				return badParams("a file's name must be one that config.get gave")
			case file.Revision != now[i].Revision:
				return fmt.Errorf("%s: %w", file.Name, edit.ErrConflict)
			case file.Name == configName:
				d.Text = []byte(edit.Reveal(file.Text, now[i].Text))
			default:
				d.SetProfile(strings.TrimSuffix(strings.TrimPrefix(file.Name, "profiles/"), ".toml"), []byte(file.Text))
			}
		}
		return nil
	})
}
