package setup

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// document is a TOML file as its statements, so that some can change while the others, and the comments, stay as they are.
type document struct {
	statements []statement
	lineEnd    string
}

// statement is a table header, a key with its value, or a line with neither. Its text has no final line end.
type statement struct {
	text string
	// table is the header in force, or the one that this statement is; key is empty unless it is an assignment.
	table, key toml.Key
	isHeader   bool
}

func (s statement) path() toml.Key { return slices.Concat(s.table, s.key) }

func (s statement) isComment() bool { return len(s.key) == 0 && !s.isHeader }

// firstKey gives the key that a piece of TOML begins with; ok is false if the piece is not whole.
func firstKey(text string) (key toml.Key, ok bool) {
	meta, err := toml.Decode(text, &struct{}{})
	if err != nil || len(meta.Keys()) == 0 {
		return nil, err == nil
	}
	return slices.MinFunc(meta.Keys(), func(a, b toml.Key) int { return len(a) - len(b) }), true
}

// parseDocument needs valid TOML. The parser itself tells where a statement that spans lines ends.
func parseDocument(content string) *document {
	d := &document{lineEnd: "\n"}
	if strings.Contains(content, "\r\n") {
		d.lineEnd = "\r\n"
	}
	var table toml.Key
	var pending string
	for line := range strings.Lines(strings.ReplaceAll(content, "\r\n", "\n")) {
		pending += line
		key, whole := firstKey(pending)
		if !whole {
			continue
		}
		next := statement{text: strings.TrimSuffix(pending, "\n"), table: table, key: key}
		if strings.HasPrefix(strings.TrimSpace(pending), "[") {
			table = key
			next = statement{text: next.text, table: key, isHeader: true}
		}
		d.statements, pending = append(d.statements, next), ""
	}
	return d
}

func (d *document) String() string {
	var content strings.Builder
	for _, s := range d.statements {
		content.WriteString(s.text + "\n")
	}
	return strings.ReplaceAll(content.String(), "\n", d.lineEnd)
}

// comments gives the statement's comments, each with the space before it. A list may have one on every line.
func (s statement) comments() []string {
	var comments []string
	for at := 0; at < len(s.text); at++ {
		if s.text[at] != '#' {
			continue
		}
		// A # is outside any string if the statement is whole before it, or would be with its list and tables closed.
		if slices.ContainsFunc([]string{"", "]", "}", "]}", "}}", "]}}"}, func(closing string) bool {
			_, whole := firstKey(s.text[:at] + closing)
			return whole
		}) {
			comment, _, _ := strings.Cut(s.text[at:], "\n")
			comments = append(comments, s.text[len(strings.TrimRight(s.text[:at], " \t")):at]+comment)
			at += len(comment)
		}
	}
	return comments
}

// sharedParts counts the parts that two paths begin with alike, as the loader sees them.
func sharedParts(a, b toml.Key) int {
	for at := range min(len(a), len(b)) {
		one, other := strings.TrimSpace(a[at]), strings.TrimSpace(b[at])
		// The second part is an image's name, the only one in which letter case counts.
		if one != other && (at == 1 || !strings.EqualFold(one, other)) {
			return at
		}
	}
	return min(len(a), len(b))
}

func hasPrefix(path, prefix toml.Key) bool { return sharedParts(path, prefix) == len(prefix) }

// asWritten gives a table's name as the file spells it. To TOML, [Images] and [images] are two tables.
func (d *document) asWritten(table toml.Key) toml.Key {
	table = slices.Clone(table)
	for _, s := range d.statements {
		copy(table, s.path()[:sharedParts(s.path(), table)])
	}
	return table
}

func samePath(a, b toml.Key) bool { return len(a) == len(b) && hasPrefix(a, b) }

func (d *document) has(path toml.Key) bool {
	return slices.ContainsFunc(d.statements, func(s statement) bool { return len(s.key) > 0 && samePath(s.path(), path) })
}

// remove takes out a key, or a table with all its keys. Their comments stay.
func (d *document) remove(path toml.Key) {
	var remaining []statement
	for _, s := range d.statements {
		if s.isComment() || !hasPrefix(s.path(), path) {
			remaining = append(remaining, s)
			continue
		}
		for _, comment := range s.comments() {
			remaining = append(remaining, statement{text: strings.TrimSpace(comment), table: s.table})
		}
	}
	d.statements = remaining
}

// set gives a key a value that is written in TOML: where it stands, beside its siblings, or in a new table at the end.
func (d *document) set(path toml.Key, value string) {
	table := d.asWritten(path[:len(path)-1])
	path = slices.Concat(table, path[len(table):])
	assignment := func(in toml.Key) statement {
		return statement{text: path[len(in):].String() + " = " + value, table: in, key: path[len(in):]}
	}
	after := -1
	for at, s := range d.statements {
		switch {
		case len(s.key) > 0 && samePath(s.path(), path):
			indent := s.text[:len(s.text)-len(strings.TrimLeft(s.text, " \t"))]
			d.statements[at].text = indent + assignment(s.table).text + strings.Join(s.comments(), "")
			return
		case s.isHeader && samePath(s.table, table), len(s.key) > 0 && len(s.table) <= len(table) && hasPrefix(s.path(), table):
			after = at
		}
	}
	switch {
	case after >= 0:
		d.statements = slices.Insert(d.statements, after+1, assignment(d.statements[after].table))
	case len(table) == 0:
		d.statements = slices.Insert(d.statements, 0, assignment(nil), statement{})
	default:
		d.addTable(table)
		d.statements = append(d.statements, assignment(table))
	}
}

func (d *document) addTable(table toml.Key) {
	if count := len(d.statements); count > 0 && strings.TrimSpace(d.statements[count-1].text) != "" {
		d.statements = append(d.statements, statement{})
	}
	d.statements = append(d.statements, statement{text: "[" + table.String() + "]", table: table, isHeader: true})
}
