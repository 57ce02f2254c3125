package manual

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
)

const root = "../../.."

// read returns the files whose path from the root matches pattern.
func read(t *testing.T, pattern string) map[string]string {
	t.Helper()
	files, wanted, tree := map[string]string{}, regexp.MustCompile(pattern), os.DirFS(root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() || !wanted.MatchString(name) {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files[name] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// squeezed joins the files that match pattern, without regard to spacing.
func squeezed(t *testing.T, pattern string) string {
	var all []string
	for _, content := range read(t, pattern) {
		all = append(all, squeeze(content))
	}
	return strings.Join(all, "\n")
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// eachBlock calls check for each fenced block in one of these languages.
func eachBlock(t *testing.T, languages string, check func(page, code string)) {
	t.Helper()
	fence, found := regexp.MustCompile("(?ms)^ *```(?:"+languages+")\n(.*?)^ *```"), false
	for page, content := range read(t, `\.md$`) {
		for _, block := range fence.FindAllStringSubmatch(content, -1) {
			found = true
			check(page, block[1])
		}
	}
	if !found {
		t.Fatalf("no page has a block of %s", languages)
	}
}

func TestGoCodeCompiles(t *testing.T) {
	sources := squeezed(t, `\.go$`)
	eachBlock(t, "go", func(page, code string) {
		if !strings.HasPrefix(code, "package main") {
			if !strings.Contains(sources, squeeze(code)) {
				t.Errorf("%s: this is neither a whole program nor an excerpt of one:\n%s", page, code)
			}
			return
		}
		program := filepath.Join(t.TempDir(), "main.go")
		if err := os.WriteFile(program, []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.CommandContext(t.Context(), "go", "vet", program).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", page, err, output)
		}
	})
}

func TestSpecsParse(t *testing.T) {
	eachBlock(t, "yaml", func(page, code string) {
		if !regexp.MustCompile(`(?m)^(users|groups|remove):`).MatchString(code) {
			return
		}
		if _, err := authorizer.ParseSpec([]byte(code)); err != nil {
			t.Errorf("%s: %v", page, err)
		}
	})
}

// An example's own tests run the commands on its page, and CI those on all others.
func TestCommandsAreRun(t *testing.T) {
	scripts := squeezed(t, `^\.ci/[a-z]+$`)
	eachBlock(t, "sh|bash|console", func(page, code string) {
		if command, ok := strings.CutPrefix(strings.TrimSuffix(page, ".md"), "examples/nifikit/docs/"); ok {
			runByCommand := strings.Contains(squeezed(t, `^examples/internal/command/`+command+`/.*_test\.go$`), "RunPage(")
			if !runByCommand && !strings.Contains(squeezed(t, `^examples/nifikit/.*_test\.go$`), command+".md") {
				t.Errorf("%s: no test reads this page", page)
			}
			return
		}
		if page == "README.md" && strings.HasPrefix(code, "$ nifikit ") {
			return // TestFrontPage in examples/nifikit
		}
		if strings.HasPrefix(page, "examples/") {
			example := path.Base(path.Dir(page))
			own := squeezed(t, `^examples/`+example+`/.*_test\.go$`)
			if !strings.Contains(own, "README") && !strings.Contains(squeezed(t, `_test\.go$`), example+"/README.md") {
				t.Errorf("%s: no test reads this page", page)
			}
			return
		}
		for line := range strings.Lines(code) {
			command, _, _ := strings.Cut(squeeze(line), " #")
			if stage, ok := strings.CutPrefix(command, ".ci/run "); ok {
				command = "stage_" + stage + "()"
			}
			if !strings.Contains(scripts, command) {
				t.Errorf("%s: no script in .ci runs %q", page, command)
			}
		}
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	for page, content := range read(t, `\.md$`) {
		for _, m := range link.FindAllStringSubmatch(content, -1) {
			if _, err := os.Stat(filepath.Join(root, path.Dir(page), m[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
