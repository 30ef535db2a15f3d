package office

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"agentbench/internal/task"
)

func codeHostTools() []task.Tool {
	repo := short("repo", "The repository's name, such as repo-1.")
	issueID := issueIDParam()
	return []task.Tool{
		reader("gh_list_repos", "List the repositories on the code host.", listRepos),
		reader("gh_get_repo", "Describe one repository.", getRepo, short("name", repo.Description)),
		reader("gh_get_user", "Return the account that you act as on the code host.", getAccount),
		utility("gh_get_rate_limit", "Say whether the code host limits your calls.", getRateLimit),

		reader("gh_list_issues", "List a repository's issues, with their labels and assignees.", onRepo(listIssues),
			repo, short("state", "open (the default), closed or all.").optional()),
		writer("gh_create_issue", "Open an issue. The result's id is its number.", onRepo(createIssue),
			repo, short("title", "The issue's title."), long("body", "The issue's description.").optional()),
		writer("gh_close_issue", "Close an issue. It cannot be reopened.", onIssue(closeIssue), issueID),
		writer("gh_add_label", "Add one label to an issue. It cannot be removed.", onIssue(addLabel),
			issueID, short("label", "The label's name; it need not exist yet.")),
		writer("gh_assign_reviewer", "Assign a person to an issue.", onIssue(assignReviewer),
			issueID, short("reviewer", "The person's handle, which is the same as in the chat.")),

		reader("gh_list_branches", "List a repository's branches.", onRepo(listBranches), repo),
		writer("gh_create_branch", "Create a branch in a repository.", onRepo(createBranch),
			repo, short("branch", "The new branch's name."), short("base", "The branch to start from; main by default.").optional()),
		reader("gh_list_prs", "List a repository's pull requests, open or merged.", onRepo(listPullRequests), repo),
		writer("gh_create_pr", "Open a pull request from one branch into another.", onRepo(createPullRequest),
			repo, short("title", "The pull request's title."), short("head", "The branch with the changes."), short("base", "The branch to merge into.")),
		writer("gh_merge_pr", "Merge an open pull request. This cannot be undone.", mergePullRequest,
			integer("pr_id", "The pull request's number.")),

		reader("gh_list_commits", "List the commits of a repository's main branch, newest first.", onRepo(listCommits), repo),
		reader("gh_get_commit", "Return one commit's author and message.", onRepo(getCommit),
			repo, short("sha", "The commit's hash, or the start of it.")),
		reader("gh_search_code", "Find lines of code in all repositories.", searchCode,
			short("query", "The text to find, in any letter case.")),
		reader("gh_get_file_content", "Return the text of a file on a repository's main branch.", onRepo(getFileContent),
			repo, short("path", "The file's path in the repository.")),
		reader("gh_list_releases", "List a repository's releases.", onRepo(listReleases), repo),
		writer("gh_create_release", "Publish a release of a repository.", onRepo(createRelease),
			repo, short("tag", "A new version tag, such as v1.2.0."), short("name", "The release's title.")),
	}
}

func commentTools() []task.Tool {
	return []task.Tool{
		reader("gh_get_issue", "Return one issue, with its comments.", onIssue(leaveAsItIs), issueIDParam()),
		writer("gh_add_comment", "Comment on an issue. A comment cannot be removed.", onIssue(addComment),
			issueIDParam(), short("body", "The comment's text.")),
	}
}

func issueIDParam() param {
	return integer("issue_id", "The issue's number, which is unique across repositories.")
}

func listRepos(s *State, _ task.Args) (any, error) {
	var repos []object
	for _, repo := range s.Repos {
		repos = append(repos, object{"name": repo.Name, "description": repo.Description})
	}
	return listing("repos", repos), nil
}

func getRepo(s *State, args task.Args) (any, error) {
	repo, err := s.repo(args.String("name"))
	if err != nil {
		return nil, err
	}
	return object{
		"name": repo.Name, "description": repo.Description, "url": codeHostURL + repo.Name, "default_branch": mainBranch,
		"open_issues": len(s.issuesOf(repo, Open)), "files": slices.Sorted(maps.Keys(repo.Files)),
	}, nil
}

func getAccount(*State, task.Args) (any, error) {
	return object{"login": self, "url": codeHostURL + self}, nil
}

func getRateLimit(task.Args) (any, error) {
	return object{"limited": false, "note": "This account has no fixed limit. If a call is throttled, make it again."}, nil
}

const anyState = "all"

func (s *State) issuesOf(repo *Repo, state string) []Issue {
	return slices.DeleteFunc(slices.Clone(s.Issues), func(i Issue) bool {
		return i.Repo != repo.Name || (state != anyState && i.State != state)
	})
}

func listIssues(s *State, repo *Repo, args task.Args) (any, error) {
	state := cmp.Or(lowered(args, "state"), Open)
	if state != Open && state != Closed && state != anyState {
		return nil, errors.New("state must be open, closed or all")
	}
	return paged(s, args, "issues", s.issuesOf(repo, state))
}

func createIssue(s *State, repo *Repo, args task.Args) (any, error) {
	issue := NewIssue(s.takeID(), repo.Name, args.String("title"), args.String("body"))
	s.Issues = append(s.Issues, issue)
	return issue, nil
}

func closeIssue(_ *State, issue *Issue, _ task.Args) error {
	issue.State = Closed
	return nil
}

func addLabel(_ *State, issue *Issue, args task.Args) error {
	if label := strings.TrimSpace(args.String("label")); !issue.HasLabel(label) {
		issue.Labels = append(issue.Labels, label)
	}
	return nil
}

func leaveAsItIs(*State, *Issue, task.Args) error { return nil }

func addComment(_ *State, issue *Issue, args task.Args) error {
	issue.Comments = append(issue.Comments, Comment{Author: self, Body: args.String("body")})
	return nil
}

func assignReviewer(s *State, issue *Issue, args task.Args) error {
	user, err := s.user(args.String("reviewer"))
	if err == nil && !slices.Contains(issue.Assignees, user.Name) {
		issue.Assignees = append(issue.Assignees, user.Name)
	}
	return err
}

func listBranches(_ *State, repo *Repo, _ task.Args) (any, error) {
	return listing("branches", repo.Branches), nil
}

func createBranch(_ *State, repo *Repo, args task.Args) (any, error) {
	branch, base := args.String("branch"), cmp.Or(args.String("base"), mainBranch)
	if err := repo.checkBranches(base); err != nil {
		return nil, err
	}
	if slices.Contains(repo.Branches, branch) {
		return nil, fmt.Errorf("%s already has a branch %q", repo.Name, branch)
	}
	repo.Branches = append(repo.Branches, branch)
	return object{"repo": repo.Name, "branch": branch, "base": base}, nil
}

func listPullRequests(s *State, repo *Repo, _ task.Args) (any, error) {
	elsewhere := func(pr PullRequest) bool { return pr.Repo != repo.Name }
	return listing("pull_requests", slices.DeleteFunc(slices.Clone(s.PullRequests), elsewhere)), nil
}

func createPullRequest(s *State, repo *Repo, args task.Args) (any, error) {
	head, base := args.String("head"), args.String("base")
	if err := repo.checkBranches(head, base); err != nil {
		return nil, err
	}
	if head == base {
		return nil, errors.New("head and base must be different branches")
	}
	pr := PullRequest{ID: s.takeID(), Repo: repo.Name, Title: args.String("title"), Head: head, Base: base, State: Open}
	s.PullRequests = append(s.PullRequests, pr)
	return pr, nil
}

func mergePullRequest(s *State, args task.Args) (any, error) {
	pr := find(s.PullRequests, func(pr PullRequest) bool { return pr.ID == args.Int("pr_id") })
	if pr == nil {
		return nil, noSuch("pull request", args.Number("pr_id"), "gh_list_prs")
	}
	if pr.State != Open {
		return nil, fmt.Errorf("pull request %d is already %s", pr.ID, pr.State)
	}
	repo, err := s.repo(pr.Repo)
	if err != nil {
		return nil, err
	}
	pr.State = Merged
	if pr.Base == mainBranch {
		repo.commit(self, fmt.Sprintf("Merge pull request %d: %s", pr.ID, pr.Title))
	}
	return pr, nil
}

func listCommits(_ *State, repo *Repo, _ task.Args) (any, error) {
	commits := slices.Clone(repo.Commits)
	slices.Reverse(commits)
	return listing("commits", commits), nil
}

func getCommit(_ *State, repo *Repo, args task.Args) (any, error) {
	sha := lowered(args, "sha")
	if commit := find(repo.Commits, func(c Commit) bool { return strings.HasPrefix(c.SHA, sha) }); commit != nil {
		return commit, nil
	}
	return nil, noSuch("commit", sha, "gh_list_commits")
}

func searchCode(s *State, args task.Args) (any, error) {
	var matches []lineMatch
	for _, repo := range s.Repos {
		for _, p := range slices.Sorted(maps.Keys(repo.Files)) {
			for i, line := range splitLines(repo.Files[p]) {
				if containsFold(line, args.String("query")) {
					matches = append(matches, lineMatch{Repo: repo.Name, Path: p, Line: i + 1, Text: line})
				}
			}
		}
	}
	return listing("matches", matches), nil
}

func getFileContent(_ *State, repo *Repo, args task.Args) (any, error) {
	p := path.Clean(strings.TrimLeft(args.String("path"), "/"))
	content, ok := repo.Files[p]
	if !ok {
		return nil, noSuch("file", p, "gh_get_repo")
	}
	return object{"repo": repo.Name, "path": p, "content": content}, nil
}

func listReleases(_ *State, repo *Repo, _ task.Args) (any, error) {
	return listing("releases", repo.Releases), nil
}

func createRelease(_ *State, repo *Repo, args task.Args) (any, error) {
	release := Release{Tag: args.String("tag"), Name: args.String("name")}
	if slices.ContainsFunc(repo.Releases, func(r Release) bool { return r.Tag == release.Tag }) {
		return nil, fmt.Errorf("%s already has a release %q", repo.Name, release.Tag)
	}
	repo.Releases = append(repo.Releases, release)
	return release, nil
}
