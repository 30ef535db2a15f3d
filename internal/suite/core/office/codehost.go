package office

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// The states of an Issue or a PullRequest.
const (
	Open   = "open"
	Closed = "closed"
	Merged = "merged"
)

const (
	mainBranch  = "main"
	codeHostURL = "https://code.example.com/"
)

// A Repo is a repository. Its Files and Commits are those of its main branch.
type Repo struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Branches    []string          `json:"branches"`
	Files       map[string]string `json:"files"`
	Commits     []Commit          `json:"commits"`
	Releases    []Release         `json:"releases"`
}

// A Commit is one entry in a Repo's history.
type Commit struct {
	SHA     string `json:"sha"`
	Author  string `json:"author"`
	Message string `json:"message"`
}

// A Release is a published version of a Repo.
type Release struct {
	Tag  string `json:"tag"`
	Name string `json:"name"`
}

// An Issue has an ID that is unique across all repositories.
type Issue struct {
	ID        int       `json:"id"`
	Repo      string    `json:"repo"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	State     string    `json:"state"`
	Labels    []string  `json:"labels"`
	Assignees []string  `json:"assignees"`
	Author    string    `json:"author,omitempty"`
	Comments  []Comment `json:"comments,omitempty"`
}

// A Comment is one remark on an Issue, which lists them oldest first.
type Comment struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}

// A PullRequest asks to merge the branch Head into Base.
type PullRequest struct {
	ID    int    `json:"id"`
	Repo  string `json:"repo"`
	Title string `json:"title"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	State string `json:"state"`
}

// NewIssue returns an open Issue with no labels and no assignees.
func NewIssue(id int, repo, title, body string) Issue {
	return Issue{ID: id, Repo: repo, Title: title, Body: body, State: Open, Labels: []string{}, Assignees: []string{}}
}

// HasLabel ignores letter case, as code hosts do.
func (i Issue) HasLabel(label string) bool {
	return slices.ContainsFunc(i.Labels, func(l string) bool { return strings.EqualFold(l, label) })
}

// Issue returns the issue with that ID, or nil.
func (s *State) Issue(id int) *Issue {
	return find(s.Issues, func(i Issue) bool { return i.ID == id })
}

// repo finds a repository by its name, with or without an owner or URL before it.
func (s *State) repo(given string) (*Repo, error) {
	name := path.Base(strings.TrimSpace(given))
	if repo := find(s.Repos, func(r Repo) bool { return strings.EqualFold(r.Name, name) }); repo != nil {
		return repo, nil
	}
	return nil, noSuch("repository", given, "gh_list_repos")
}

// onRepo adapts a tool that works on the repository in its "repo" argument.
func onRepo(run func(*State, *Repo, task.Args) (any, error)) func(*State, task.Args) (any, error) {
	return func(s *State, args task.Args) (any, error) {
		repo, err := s.repo(args.String("repo"))
		if err != nil {
			return nil, err
		}
		return run(s, repo, args)
	}
}

// onIssue adapts a tool that edits the issue in its "issue_id" argument, and
// returns the issue as edited.
func onIssue(edit func(*State, *Issue, task.Args) error) func(*State, task.Args) (any, error) {
	return func(s *State, args task.Args) (any, error) {
		issue := s.Issue(args.Int("issue_id"))
		if issue == nil {
			return nil, noSuch("issue", args.Number("issue_id"), "gh_list_issues")
		}
		return issue, edit(s, issue, args)
	}
}

func (s *State) takeID() int {
	s.NextID++
	return s.NextID - 1
}

func (r *Repo) checkBranches(names ...string) error {
	for _, name := range names {
		if !slices.Contains(r.Branches, name) {
			return noSuch("branch", name, "gh_list_branches")
		}
	}
	return nil
}

func (r *Repo) commit(author, message string) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", r.Name, len(r.Commits), message))
	r.Commits = append(r.Commits, Commit{SHA: fmt.Sprintf("%x", digest[:20]), Author: author, Message: message})
}
