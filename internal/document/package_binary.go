package document

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"path"
	"slices"
	"strings"
)

var errMacros = errors.New("macros cannot be inspected")

// readBinary deals with a part that is not XML.
func (c *container) readBinary(p *part) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(p.key, word) })
	}
	name := p.member.Name
	isImage := Named(name) == Image || has(".svg")
	switch {
	case has(".odttf", ".fntdata", ".ttf", ".otf"): // an embedded font
	case c.isRestoring() && (isImage || !has("embeddings/")):
	case has("thumbnail", "objectreplacements/", "layout-cache"): // what the program drew last, and will draw again
		p.set(blank(name))
	case has("printersettings"):
		c.drop(p)
	case has("vbaproject"):
		c.withhold(name, errMacros)
		c.drop(p)
	case isImage && c.isRewriting() && c.editor.KeepImages:
	case isImage:
		c.withhold(name, errImage)
		p.set(blank(name))
	case path.Ext(p.key) == ".bin":
		if !c.isRestoring() {
			c.withhold(name, errBinary)
			p.set(nil)
		}
	case !c.isRewriting():
		c.readAttached("Embedded file", baseName(name), c.content(p), "")
	default:
		copied, _ := c.rewriteAttached(name, c.content(p), "") // one that is left out becomes empty
		p.set(copied.Data)
	}
}

func (p *part) set(data []byte) {
	p.data = data
	p.isSet = true
}

// blank returns a grey pixel to stand for an image, so that the page keeps its layout.
func blank(name string) []byte {
	pixel := image.NewGray(image.Rect(0, 0, 1, 1))
	pixel.SetGray(0, 0, color.Gray{Y: 0xdd})
	var out bytes.Buffer // which takes every write
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".jpg" || extension == ".jpeg":
		_ = jpeg.Encode(&out, pixel, nil)
	case extension == ".gif":
		_ = gif.Encode(&out, pixel, nil)
	case extension == ".svg":
		out.WriteString(`<svg xmlns="http://www.w3.org/2000/svg"/>`)
	case Named(name) == Image:
		_ = png.Encode(&out, pixel)
	}
	return out.Bytes()
}

// drop takes a part out of the copy, with every reference to it.
func (c *container) drop(dropped *part) {
	if !c.isRewriting() {
		return
	}
	dropped.dropped = true
	if own := c.relationsPart(dropped); own != nil {
		own.dropped = true
	}
	for n := range c.tree(c.byKey["[content_types].xml"]).Named("Override") {
		if strings.EqualFold(n.Attr("PartName"), "/"+dropped.key) {
			n.Remove()
		}
	}
	for _, p := range c.parts {
		for _, rel := range c.relations(p) {
			if rel.target != dropped {
				continue
			}
			rel.node.Remove()
			if setup := c.tree(p).Child("pageSetup"); setup.Attr("id") == rel.id {
				setup.RemoveAttrs("id")
			}
		}
	}
}
