package authorizer

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/page"
	"github.com/nifikit/nifikit/internal/text"
)

// WriteCSV writes a row for each entry and holder, and then one for each gap,
// with only a note. It is UTF-8 with a byte order mark, which Excel needs.
//
// Names stay text: control and bidirectional characters are shown as escapes,
// and an apostrophe goes before what a spreadsheet would take for a formula, a
// number or a date. For exact names use [Matrix.WriteJSON].
func (m Matrix) WriteCSV(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	_, _ = buffered.WriteString("\ufeff")
	out := csv.NewWriter(buffered)
	write := func(cells ...string) {
		for i := range cells {
			cells[i] = text.SpreadsheetCell(cells[i])
		}
		_ = out.Write(cells) // the error waits in out
	}
	write("who", "group", "can", "where", "reach", "action", "resource", "note")
	for _, entry := range m.Entries {
		e := m.words(entry)
		for _, h := range entry.holderWords() {
			write(h.who, h.group, e.can, e.where, e.reach, string(entry.Permission.Action), string(entry.Permission.Resource), h.condition)
		}
	}
	for _, gap := range m.Gaps {
		write("", "", "", "", "", "", "", gap)
	}
	out.Flush()
	return matrixWriteError(out.Error())
}

// WriteMarkdown writes one table, with a row for each entry and each group
// through which it is held. Names that could be read as markup are set as code.
func (m Matrix) WriteMarkdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "# Who can do what\n\nRead from %s.\n\n", text.Markdown(m.Source))
	for _, gap := range m.Gaps {
		fmt.Fprintf(out, "> **Warning:** %s\n\n", text.Markdown(gap))
	}
	fmt.Fprint(out, "| Where | Can | Who | Through group | Reach | Policy |\n|---|---|---|---|---|---|\n")
	for _, entry := range m.Entries {
		e := m.words(entry)
		for _, holders := range byReason(entry.holderWords()) {
			names := make([]string, len(holders))
			for i, holder := range holders {
				names[i] = text.Markdown(holder.who)
			}
			can := strings.TrimSuffix(e.can+", "+holders[0].condition, ", ")
			// Commas are common within names, so each has a line.
			fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %s |\n", text.Markdown(e.where), text.Markdown(can), strings.Join(names, "<br>"),
				text.Markdown(holders[0].group), text.Markdown(e.reach), text.Markdown(e.policy))
		}
	}
	return matrixWriteError(out.Flush())
}

// WriteJSON writes the matrix as indented JSON, in which names are exact.
// Characters that could steer a terminal or end an HTML element are escaped.
func (m Matrix) WriteJSON(w io.Writer) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err == nil {
		_, err = w.Write(append(text.PrintableJSON(data), '\n'))
	}
	return matrixWriteError(err)
}

// WriteHTML writes one page that can be searched, and that loads nothing else.
// It needs JavaScript. Control and bidirectional characters are shown as escapes.
func (m Matrix) WriteHTML(w io.Writer) error {
	table := page.NewTable("Who can do what", "Read from "+m.Source+".", m.Gaps, "Who", "Group", "Can", "Where", "Reach", "Policy")
	for _, entry := range m.Entries {
		e := m.words(entry)
		for _, h := range entry.holderWords() {
			table.AddRow(h.who, h.group, strings.TrimSuffix(e.can+", "+h.condition, ", "), e.where, e.reach, e.policy)
		}
	}
	return matrixWriteError(table.Write(w))
}

func matrixWriteError(err error) error {
	if err != nil {
		return fmt.Errorf("write the access matrix: %w", err)
	}
	return nil
}
