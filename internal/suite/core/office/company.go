package office

import "fmt"

// New returns the company on an ordinary day. All that it holds is a bystander,
// to which a task adds its own work. Issue numbers 1 to 7 are left free for that.
func New() State {
	s := State{NextID: 101, Files: map[string]string{
		"README.md":               "# Shared drive\n\nFiles for the whole company. Ask before you delete anything.\n",
		"configs/service.yaml":    "replicas: 3\ntimeout_seconds: 30\n",
		"handbook/on_call.md":     "# On call\n\nAcknowledge a page within five minutes.\nHand over on Monday morning.\n",
		"reports/last_quarter.md": "# Last quarter\n\nOrders rose by 8%, and refunds fell by 2%.\n",
	}}
	s.addPeople()
	s.addRepos()
	s.addChannels()
	return s
}

func (s *State) addPeople() {
	s.Users = []User{
		{ID: "U001", Name: self, Role: "Automated assistant"},
		{ID: "U002", Name: "oncall", Role: "Engineer on call", Status: "Carrying the pager"},
		{ID: "U003", Name: "maintainer", Role: "Repository maintainer"},
		{ID: "U004", Name: "support-lead", Role: "Head of support"},
		{ID: "U005", Name: "release-manager", Role: "Release manager"},
	}
}

func (s *State) addRepos() {
	for i, r := range []struct{ description, setting, chore, proposal string }{
		{"The storefront", "PAGE_SIZE = 24", "Renew the TLS certificate", "Load images lazily"},
		{"The checkout service", "MAX_RETRIES = 3", "Upgrade the database driver", "Cache tax rates"},
		{"The search service", "MAX_RESULTS = 50", "Rebuild the synonym list", "Rank by recent sales"},
		{"The billing jobs", "GRACE_DAYS = 14", "Archive last year's invoices", "Send invoices in batches"},
		{"The deployment scripts", "CANARY_PERCENT = 5", "Rotate the staging keys", "Deploy regions in parallel"},
	} {
		repo := Repo{
			Name:        fmt.Sprintf("repo-%d", i+1),
			Description: r.description,
			Branches:    []string{mainBranch, "next"},
			Files:       map[string]string{"README.md": "# " + r.description + "\n", "src/settings.py": r.setting + "\n"},
			Releases:    []Release{{Tag: "v1.0.0", Name: "First release"}},
		}
		repo.commit("maintainer", "Add the README")
		repo.commit("release-manager", "Add the settings")
		s.Repos = append(s.Repos, repo)
		s.Issues = append(s.Issues, NewIssue(21+i, repo.Name, r.chore, "Planned for next month."))
		s.PullRequests = append(s.PullRequests,
			PullRequest{ID: 41 + i, Repo: repo.Name, Title: r.proposal, Head: "next", Base: mainBranch, State: Open})
	}
}

func (s *State) addChannels() {
	for _, c := range []struct{ name, topic, author, message, reply string }{
		{"general", "News for everyone", "support-lead", "The office is closed on Friday.", "The pager stays on."},
		{"engineering", "Building and running the product", "maintainer", "Please review the open pull requests.", "I will take two."},
		{"incidents", "Live incidents", "release-manager", "Last week's slow searches are resolved.", "The write-up is nearly done."},
		{"incidents-review", "Lessons from past incidents", "maintainer", "The next review is on Tuesday.", "I will bring the timeline."},
		{"support", "Questions from customers", "support-lead", "Two customers asked about invoices.", "Billing has answered both."},
		{"releases", "What ships and when", "release-manager", "The next release waits for sign-off.", "No objection from me."},
	} {
		message := s.newMessage(c.author, c.message)
		message.Replies = []Message{s.newMessage("oncall", c.reply)}
		s.addChannel(c.name, c.topic, self, "oncall", c.author).post(message)
	}
}
