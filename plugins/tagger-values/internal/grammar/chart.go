package grammar

import "slices"

// These two limits bound the work at each atom, so time is linear in the length of the text.
const (
	// maxAtoms is the length of the longest reading.
	maxAtoms = 48
	// maxItems is the most items that end at one atom.
	maxItems = 2048
)

// Reading is a stretch of text that one of the goals matches.
type Reading struct {
	// Goal is an index into the goals that Compile was given.
	Goal int
	// Item is for Chart.Value and Chart.Bounds.
	Item int
	// Start and End count atoms.
	Start, End int
	// Order is lower for the rule that stands earlier in the locale.
	Order int
}

// Chart holds the readings of one text. Its memory is reused for the next.
type Chart struct {
	Atoms    []Atom
	Readings []Reading

	grammar *Grammar
	items   []item
	// values[0] is the empty value, which all words share.
	values []Value
	edges  []edge
	// edgesAt[i] and itemsAt[i] index the first edge and item that end where atom i starts.
	edgesAt, itemsAt []int32
	// fresh is the index of the first item that ends at the current atom.
	fresh int32
	// latest gives the latest item of each symbol; it means nothing unless that item is fresh.
	latest []int32
	// unvouched is one past the latest atom that is not vouched for.
	unvouched int32
}

type item struct {
	symbol            symbol
	start, end, value int32
	// earlier is the item of this symbol before this one, as in Chart.latest.
	earlier int32
}

// edge is a rule matched in part: item is its latest part, and previous the edge before, or -1.
type edge struct {
	node                  *node
	start, item, previous int32
}

// Value returns what an item says.
func (c *Chart) Value(item int) *Value { return &c.values[c.items[item].value] }

// Bounds returns the atoms that an item covers.
func (c *Chart) Bounds(item int) (start, end int) {
	return int(c.items[item].start), int(c.items[item].end)
}

// Name returns the text of a Zone, Feast or Label field.
func (c *Chart) Name(n int) string { return c.grammar.names[n] }

// Lex splits a text into the chart's Atoms.
func (c *Chart) Lex(g *Grammar, text string) {
	if c.grammar != g {
		c.grammar, c.latest = g, make([]int32, len(g.first))
	}
	c.Atoms = g.lex(c.Atoms[:0], text)
}

// Parse finds the readings of the atoms, bottom up and from left to right.
func (c *Chart) Parse() {
	c.unvouched = 0
	c.Readings, c.items, c.edges = c.Readings[:0], c.items[:0], c.edges[:0]
	c.values, c.edgesAt = append(c.values[:0], Value{}), append(c.edgesAt[:0], 0)
	c.itemsAt = append(c.itemsAt[:0], 0)
	for i := range c.Atoms {
		c.itemsAt = append(c.itemsAt, int32(len(c.items)))
		c.edgesAt = append(c.edgesAt, int32(len(c.edges)))
		c.fresh = int32(len(c.items))
		if !c.Atoms[i].Vouched {
			c.unvouched = int32(i + 1)
		}
		c.seed(int32(i))
		for id := c.fresh; int(id) < len(c.items); id++ {
			c.extend(id)
		}
	}
}

// seed adds the items that the lexer gives for an atom.
func (c *Chart) seed(i int32) {
	a := &c.Atoms[i]
	var value int32
	if a.class == digits {
		length := c.number(float64(a.End - a.Start))
		c.items = append(c.items, item{symDigits, i, i + 1, length, -1})
		if a.padded {
			c.items = append(c.items, item{symPadded, i, i + 1, length, -1})
		}
		value = c.number(a.number)
		if a.decimalAtoms > 0 {
			c.items = append(c.items, item{symDecimal, i + 1 - a.decimalAtoms, i + 1, c.number(a.decimal), -1})
		}
	}
	for _, s := range a.symbols {
		if s != 0 {
			c.items = append(c.items, item{s, i, i + 1, value, -1})
		}
	}
	// No rule starts with WORD, so it is of use only if one is under way.
	if a.class == letters && c.edgesAt[i] < c.edgesAt[i+1] {
		c.items = append(c.items, item{symWord, i, i + 1, 0, -1})
	}
}

func (c *Chart) number(n float64) int32 {
	c.values = append(c.values, Value{N: n, set: counted})
	return int32(len(c.values) - 1)
}

// extend starts the rules that begin with an item, and moves on those that wait for it.
func (c *Chart) extend(id int32) {
	it := c.items[id]
	if next := c.grammar.first[it.symbol]; next != nil {
		c.reach(edge{next, it.start, id, -1}, it.end)
	}
	for e, last := c.edgesAt[it.start], c.edgesAt[it.start+1]; e < last; e++ {
		waiting := &c.edges[e]
		if next := waiting.node.follow(it.symbol); next != nil && it.end-waiting.start <= maxAtoms {
			c.reach(edge{next, waiting.start, id, e}, it.end)
		}
	}
}

func (c *Chart) reach(e edge, end int32) {
	if e.node.filter != 0 {
		c.edges = append(c.edges, e)
	}
	if len(e.node.rules) == 0 {
		return
	}
	var room [16]int32
	parts := append(room[:0], e.item)
	for at := e.previous; at >= 0; at = c.edges[at].previous {
		parts = append(parts, c.edges[at].item)
	}
	slices.Reverse(parts)
	for _, r := range e.node.rules {
		if !c.grammar.wanted[r.makes] || r.doubtful && e.start < c.unvouched {
			continue
		}
		if r.plain && len(parts) == 1 {
			c.add(r, e.start, end, c.items[e.item].value)
			continue
		}
		last := len(c.values)
		c.values = append(c.values, Value{})
		if !c.apply(r, parts, e.start, end, &c.values[last]) || !c.add(r, e.start, end, int32(last)) {
			c.values = c.values[:last]
		}
	}
}

// add records what a rule made, unless the chart has it already.
func (c *Chart) add(r *rule, start, end, value int32) bool {
	id, earlier := int32(len(c.items)), c.latest[r.makes]
	if id-c.fresh >= maxItems {
		return false
	}
	if earlier >= id || c.items[earlier].symbol != r.makes {
		earlier = -1 // left from another text
	}
	for at := earlier; at >= c.fresh; at = c.items[at].earlier {
		if it := &c.items[at]; it.start == start && c.values[it.value] == c.values[value] {
			return false
		}
	}
	c.latest[r.makes] = id
	if goal := c.grammar.goal[r.makes]; goal != 0 {
		c.Readings = append(c.Readings, Reading{int(goal - 1), len(c.items), int(start), int(end), int(r.order)})
	}
	c.items = append(c.items, item{r.makes, start, end, value, earlier})
	return true
}

// endsWith reports whether the text before an atom ends with one of the symbols.
func (c *Chart) endsWith(atom int32, symbols []symbol) bool {
	if atom == 0 {
		return slices.Contains(symbols, symEdge)
	}
	return slices.ContainsFunc(c.items[c.itemsAt[atom]:c.itemsAt[atom+1]], func(it item) bool {
		return slices.Contains(symbols, it.symbol)
	})
}

// startsWith reports whether an atom is one of the symbols, or makes one by itself.
// The text from there on has no items yet.
func (c *Chart) startsWith(i int32, symbols []symbol) bool {
	own := [2]symbol{symEdge}
	if int(i) < len(c.Atoms) {
		own = c.Atoms[i].symbols
	}
	const depth = 2 // a word, its section, and a section that lists that one
	return c.grammar.makes(own[0], symbols, depth) || c.grammar.makes(own[1], symbols, depth)
}

func (g *Grammar) makes(s symbol, symbols []symbol, depth int) bool {
	if slices.Contains(symbols, s) {
		return true
	}
	return depth > 0 && g.first[s] != nil && slices.ContainsFunc(g.first[s].rules, func(r *rule) bool {
		return !r.doubtful && g.makes(r.makes, symbols, depth-1)
	})
}
