package access

// Cite returns the end of a message about a part of a spec, such as
// " (teams/finance.yaml:12)", or nothing if its origin is not known.
func Cite(origin string) string {
	if origin == "" {
		return ""
	}
	return " (" + origin + ")"
}
