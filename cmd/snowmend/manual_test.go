package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"
)

var project = os.DirFS("../..")

func readPage(t *testing.T, page string) string {
	t.Helper()
	text, err := fs.ReadFile(project, page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func listManualPages(t *testing.T) []string {
	pages, err := fs.Glob(project, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return append(pages, "README.md", "CHANGELOG.md")
}

func TestTheCommandsPageHasEveryCommandAndFlag(t *testing.T) {
	page, model := readPage(t, "docs/commands.md"), newParser(&globalFlags{}).Model
	var expected, listed []string
	add := func(command string, flags []*kong.Flag) {
		for _, flag := range flags {
			expected = append(expected, command+" --"+flag.Name)
		}
	}
	add("all", model.Flags)
	for _, command := range model.Leaves(false) {
		if !regexp.MustCompile("(?m)^\\| `" + command.Path() + "[ `]").MatchString(page) {
			t.Errorf("%s has no row", command.Path())
		}
		add(command.Path(), command.Flags)
	}

	_, table, _ := strings.Cut(page, "\n## Flags\n")
	table, _, _ = strings.Cut(table, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| (`--.*?) \\| (.*?) \\|").FindAllStringSubmatch(table, -1) {
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(row[1], -1) {
			for command := range strings.SplitSeq(row[2], ", ") {
				listed = append(listed, command+" "+flag)
			}
		}
	}
	slices.Sort(expected)
	slices.Sort(listed)
	if diff := cmp.Diff(expected, listed); diff != "" {
		t.Errorf("the table of flags (-grammar +page):\n%s", diff)
	}
}

func TestEveryCommandLineInTheManualParses(t *testing.T) {
	// A line ends where the shell takes over: at a redirection, a pipe or a comment.
	commandLine := regexp.MustCompile(`(?m)^(?:\$ )?snowmend ([^>|#\n]+)`)
	for _, page := range listManualPages(t) {
		for _, line := range commandLine.FindAllStringSubmatch(strings.Join(codeBlock.FindAllString(readPage(t, page), -1), "\n"), -1) {
			args, err := shellquote.Split(line[1])
			if err == nil {
				_, err = newParser(&globalFlags{}).Parse(args)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", page, line[0], err)
			}
		}
	}
}

var codeBlock = regexp.MustCompile("(?s)```.*?```")

func TestEveryLinkResolves(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range listManualPages(t) {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(readPage(t, page), ""), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = path.Join(path.Dir(page), found[1])
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(listAnchors(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// listAnchors returns the GitHub anchors of page's headings.
func listAnchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
