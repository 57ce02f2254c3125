package connection

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Sources are where settings come from, the strongest first.
type Sources struct {
	Flags, Variables Settings
	// Context is the zero value if none is chosen.
	Context Context
	// ContextIsFlag is true if --context chose it, and not a variable or the file.
	ContextIsFlag bool
}

// A Choice is the settings to connect with, and where they came from.
type Choice struct {
	Settings Settings
	// Origin says what gave the URLs, such as `context "prod"`.
	Origin string
	// Unused says which sources were left out for being about another NiFi.
	Unused []string
}

// OriginFlag is the origin of URLs on the command line.
const OriginFlag = "--url"

// String names the cluster. It leaves out a password that is in a URL by mistake.
func (c Choice) String() string {
	urls := strings.Join(c.Settings.List(URL), ", ")
	if at := strings.LastIndex(urls, "@"); at >= 0 {
		urls = "…" + urls[at:]
	}
	return fmt.Sprintf("%s (from %s)", urls, c.Origin)
}

// Choose merges the sources. One that has URLs of its own is left out if a
// stronger one leads elsewhere, so that credentials never follow a URL that
// they were not meant for. Only --context beside --url does that, on purpose.
func Choose(from Sources) Choice {
	contextName := fmt.Sprintf("context %q", from.Context.Name)
	var urls []string
	choice := Choice{Origin: OriginFlag}
	switch {
	case from.Flags.has(URL):
		urls, choice.Origin = from.Flags.List(URL), OriginFlag
	case from.Variables.has(URL) && !from.ContextIsFlag:
		urls, choice.Origin = from.Variables.List(URL), "NIFIKIT_URL"
	case from.Context.Name != "":
		urls, choice.Origin = from.Context.Settings.List(URL), contextName
	}

	context, variables := from.Context.Settings, maps.Clone(from.Variables)
	if context.isForOtherThan(urls) && !from.ContextIsFlag {
		context = nil
		choice.Unused = append(choice.Unused, fmt.Sprintf("%s is not used, since %s leads elsewhere: --context with --url sends its credentials there", contextName, choice.Origin))
	}
	if variables.isForOtherThan(urls) {
		variables = nil
		choice.Unused = append(choice.Unused, fmt.Sprintf("the NIFIKIT_ variables are not used, since %s leads elsewhere than NIFIKIT_URL", choice.Origin))
	}
	delete(variables, URL)
	choice.Settings = context.With(variables).With(from.Flags)
	if len(urls) > 0 {
		choice.Settings[URL] = strings.Join(urls, ",")
	}
	if from.Flags.hasMethod(login) { // then nobody misses the other credentials
		choice.Unused = nil
	}
	return choice
}

// isForOtherThan reports whether s has URLs, and one of urls is not among them.
func (s Settings) isForOtherThan(urls []string) bool {
	known := map[string]bool{}
	for _, own := range s.List(URL) {
		known[server(own)] = true
	}
	return len(known) > 0 && slices.ContainsFunc(urls, func(u string) bool { return !known[server(u)] })
}

// server reduces a URL to what decides where it leads. A proxy may serve
// several clusters under different paths.
func server(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return raw
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/nifi-api")
	if path == "/nifi" {
		path = ""
	}
	return cmp.Or(u.Scheme, raw) + "://" + strings.ToLower(u.Host) + path
}

// With returns s overridden by stronger. If that has its own way to log in, or
// its own authorities, it replaces all that s says about them: a user must not
// get another's password, nor lose to a certificate.
func (s Settings) With(stronger Settings) Settings {
	merged := Settings{}
	for _, d := range definitionsWithToken() {
		switch {
		case stronger.has(d.Key):
			merged[d.Key] = stronger[d.Key]
		case s.has(d.Key) && !stronger.hasMethod(d.purpose):
			merged[d.Key] = s[d.Key]
		}
	}
	return merged
}

func (s Settings) hasMethod(p purpose) bool {
	return slices.ContainsFunc(definitionsWithToken(), func(d Definition) bool { return d.purpose == p && d.isMethod && s.has(d.Key) })
}
