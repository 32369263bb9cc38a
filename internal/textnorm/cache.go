package textnorm

// A Cache keeps the views of some long texts, which are searched once by the rules and again for known values.
// The zero value is empty, and a nil Cache keeps nothing.
type Cache struct{ byText map[string]*Views }

// Views are all the readings of one text.
type Views struct {
	Normal View
	// Decoded is what Normal.Unescaped returns.
	Decoded []View
}

const (
	shortestCached = 512
	mostCached     = 256
)

// Of returns the views of a text. The caller must not change them.
func (c *Cache) Of(text string) Views {
	isCacheable := c != nil && len(text) >= shortestCached
	if isCacheable && c.byText[text] != nil {
		return *c.byText[text]
	}
	views := Views{Normal: Of(text)}
	views.Decoded = views.Normal.Unescaped()
	if isCacheable && len(c.byText) < mostCached {
		if c.byText == nil {
			c.byText = map[string]*Views{}
		}
		c.byText[text] = new(views)
	}
	return views
}
