// Package page writes a table as one HTML page that can be searched.
//
// No text of the table becomes markup: it travels as JSON, and the page's script
// sets it as the text of elements. The page's content security policy allows
// that script and the page's style, and nothing else.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

var (
	//go:embed page.html
	skeleton string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// A Table holds each distinct text once, since large tables mostly repeat themselves.
type Table struct {
	Title    string   `json:"title"`
	Subtitle string   `json:"subtitle"`
	Warnings []string `json:"warnings"`
	Columns  []string `json:"columns"`
	Texts    []string `json:"texts"`
	// Cells are indexes of Texts, row after row.
	Cells []int `json:"cells"`

	indexes map[string]int
}

// NewTable returns a table without rows. A column's name is one word, by which a search can name it.
func NewTable(title, subtitle string, warnings []string, columns ...string) *Table {
	t := &Table{
		Title: text.Printable(title), Subtitle: text.Printable(subtitle), Columns: columns,
		Warnings: []string{}, Texts: []string{}, Cells: []int{}, indexes: map[string]int{},
	}
	for _, warning := range warnings {
		t.Warnings = append(t.Warnings, text.Printable(warning))
	}
	return t
}

// AddRow takes one cell for each column.
func (t *Table) AddRow(cells ...string) {
	for _, cell := range cells {
		index, known := t.indexes[cell]
		if !known {
			index = len(t.Texts)
			t.indexes[cell], t.Texts = index, append(t.Texts, text.Printable(cell))
		}
		t.Cells = append(t.Cells, index)
	}
}

// Write writes the page. It does without html/template, which would keep the
// linker from dropping unused methods in every program that embeds the library.
func (t *Table) Write(w io.Writer) error {
	data, err := json.Marshal(t) // it escapes "<", so no text can end the script element
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer(
		"{{style}}", style, "{{style-hash}}", hash(style),
		"{{script}}", script, "{{script-hash}}", hash(script),
		"{{data}}", string(data),
	).WriteString(w, skeleton)
	return err
}

// hash is the hash that a browser takes, after it has turned each CRLF into LF.
func hash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
