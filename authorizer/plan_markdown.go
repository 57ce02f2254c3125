package authorizer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/internal/text"
)

// WriteMarkdown writes the plan for a pull request: what stands in its way, its
// effects by person, its changes folded away, and its digest. Names stay text,
// and never become links, mentions or markup.
func (p Plan) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	if len(p.Changes) == 0 {
		out.WriteString("### NiFi access: no changes\n")
	} else {
		fmt.Fprintf(&out, "### NiFi access: %s\n", p.Count())
	}
	writeList(&out, "Unmet expectations", p.Unmet)
	writeList(&out, "Blocked", p.Blocked)
	writeList(&out, "Deferred", p.Deferred)
	if p.Digest != "" && len(p.Changes) > 0 {
		writeEffectTable(&out, p.Effects, p.EffectGaps)
	}
	writeList(&out, "Warnings", p.Warnings)
	writeDiff(&out, text.Count(len(p.Changes), "change"), p.Changes)
	writeDiff(&out, "Not in the spec", p.Unnamed)
	if p.Digest != "" {
		fmt.Fprintf(&out, "\nDigest: %s\n", text.Markdown(p.Digest))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the effects as [Plan.WriteMarkdown] does.
func (d Difference) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### NiFi access since %s\n", d.Since.Format(time.RFC3339))
	writeEffectTable(&out, d.Effects, d.Gaps)
	_, err := io.WriteString(w, out.String())
	return err
}

func writeList(out *strings.Builder, title string, notes []Note) {
	if len(notes) > 0 {
		fmt.Fprintf(out, "\n**%s**\n\n", title)
	}
	for _, note := range notes {
		fmt.Fprintf(out, "- %s\n", text.Markdown(note.Subject+": "+note.Reason))
	}
}

// writeEffectTable gives one row to all that the same people gain, and one to all that they lose.
func writeEffectTable(out *strings.Builder, effects []Effect, gaps []string) {
	type row struct {
		kind EffectKind
		who  string
	}
	var rows []row
	effectsIn := map[row][]Effect{}
	for _, e := range effects {
		r := row{e.Kind, e.who()}
		if effectsIn[r] == nil {
			rows = append(rows, r)
		}
		effectsIn[r] = append(effectsIn[r], e)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.who, b.who)) })
	if len(rows) == 0 {
		out.WriteString("\nNobody gains or loses access.\n")
	} else {
		out.WriteString("\n| Effect | Who | Where and what |\n|---|---|---|\n")
	}
	for _, r := range rows {
		fmt.Fprintf(out, "| %s | %s | %s |\n", text.Markdown(string(r.kind)), text.Markdown(r.who), markdownByPlace(effectsIn[r]))
	}
	for _, gap := range gaps {
		fmt.Fprintf(out, "\nNot seen: %s\n", text.Markdown(gap))
	}
}

// markdownByPlace gives a line to each place, in the words of the matrix.
func markdownByPlace(effects []Effect) string {
	var words Matrix
	var lines []string
	meanings := map[string][]string{}
	for _, e := range effects {
		place := withReach(words.placeOf(e.Permission), e.Below, words.placesOf(e.Except))
		if meanings[place] == nil {
			lines = append(lines, place)
		}
		meanings[place] = append(meanings[place], meaningOf(e.Permission))
	}
	for i, place := range lines {
		lines[i] = text.Markdown(place) + ": " + text.Markdown(strings.Join(meanings[place], ", "))
	}
	return strings.Join(lines, "<br>")
}

// writeDiff needs no escaping: each line begins with a sign, so none can end the block.
func writeDiff(out *strings.Builder, title string, changes []Change) {
	if len(changes) == 0 {
		return
	}
	fmt.Fprintf(out, "\n<details><summary>%s</summary>\n\n```diff\n", title)
	for _, change := range changes {
		out.WriteString(text.Printable(change.String()) + "\n")
	}
	out.WriteString("```\n\n</details>\n")
}
