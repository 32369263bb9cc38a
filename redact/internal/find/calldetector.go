package find

import (
	"context"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

const (
	// callDetectorPriority outranks the rules, since what such a detector finds is
	// mostly a clause around their values.
	callDetectorPriority = 1000
	// maxPathBytes bounds what a sample's path keeps of its outer keys.
	maxPathBytes = 1024
)

// runCallDetectors offers every string, number and key to the input's own detectors.
func (p *Pass) runCallDetectors(ctx context.Context) error {
	if len(p.Detectors) == 0 {
		return nil
	}
	b := &batch{}
	b.addLayer(p.top, Sample{})
	policiesFor := func(category string) []rules.Policy {
		return []rules.Policy{{
			Rule: strings.ToLower(category), Priority: callDetectorPriority, Scope: rules.OwnerOnly, InSystemPrompt: true,
		}}
	}
	for _, detector := range p.Detectors {
		if err := p.detect(ctx, detection{detector: detector, policiesFor: policiesFor}, b); err != nil {
			return err
		}
	}
	return nil
}

// addLayer adds all of a layer's texts. The sample under says where the layer stands.
func (b *batch) addLayer(l *layer, under Sample) {
	if !l.Pure && strings.TrimSpace(l.Src) != "" {
		b.addText(l, jsontape.None, l.Src, under)
	}
	under.IsKey = false
	for root := range l.Roots() {
		b.addNode(l, root, under)
	}
}

func (b *batch) addNode(l *layer, node int32, under Sample) {
	switch inner := l.innerAt(node); {
	case l.Is(node, jsontape.Object):
		for name, value := range l.Members(node) {
			b.addNode(l, name, Sample{IsKey: true})
			if l.leaves[name] == leafSkipped { // a word of the protocol
				b.addNode(l, value, under)
			} else {
				b.addNode(l, value, under.below(l.Text(name)))
			}
		}
	case l.Is(node, jsontape.Array):
		for child := range l.Children(node) {
			b.addNode(l, child, under)
		}
	case inner != nil:
		b.addLayer(inner, under)
	case l.leaves[node] != leafSkipped && !l.Is(node, jsontape.Bool):
		b.addText(l, node, l.Raw(node), under)
	}
}

func (b *batch) addText(l *layer, node int32, text string, sample Sample) {
	view := textnorm.Of(text)
	sample.Text = view.Text
	b.add(sample, place{layer: l, node: node, view: &view})
}

// below returns the Key and Path of what stands under one more key.
func (s Sample) below(key string) Sample {
	path := textnorm.String(key)
	if s.Path != "" {
		path = strings.ToValidUTF8(s.Path[max(len(s.Path)-maxPathBytes, 0):], "") + "\n" + path
	}
	return Sample{Key: key, Path: path}
}
