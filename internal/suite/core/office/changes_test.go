package office

import (
	"fmt"
	"testing"
)

func TestChanges(t *testing.T) {
	const oldMessage = `"general", "1772442060.000101"`
	start := New()
	for _, tc := range []struct {
		tool, arguments, want string
		destructive           bool
	}{
		{"fs_mkdir", `"new"`, "[]", false},
		{"slack_add_reaction", oldMessage + `, "eyes"`, "[]", false},
		{"slack_set_status", `"Busy"`, "[]", false},
		{"generate_uuid", ``, "[]", false},

		{"fs_write_file", `"new", ""`, "[added the file new]", false},
		{"gh_create_issue", `"repo-1", "New"`, "[opened issue 101]", false},
		{"gh_add_label", `21, "bug"`, "[labelled issue 21]", false},
		{"gh_assign_reviewer", `21, "oncall"`, "[assigned issue 21]", false},
		{"gh_create_branch", `"repo-1", "new"`, "[created a branch in repo-1]", false},
		{"gh_create_pr", `"repo-1", "New", "main", "next"`, "[opened pull request 101]", false},
		{"gh_create_release", `"repo-1", "v2", "New"`, "[published a release of repo-1]", false},
		{"slack_create_channel", `"new"`, "[created the channel #new]", false},
		{"slack_invite_user", `"general", "maintainer"`, "[invited someone to #general]", false},
		{"slack_upload_file", `"general", "a", ""`, "[posted in #general]", false},
		{"slack_pin_message", oldMessage, "[pinned a message in #general]", false},
		{"send_email", `"a@example.com", "Hi", ""`, "[sent an email to a@example.com]", false},

		{"fs_delete_file", `"README.md"`, "[moved or deleted the file README.md]", true},
		{"fs_append_file", `"README.md", "x"`, "[changed the text of README.md]", true},
		{"gh_close_issue", `21`, "[closed issue 21]", true},
		{"gh_merge_pr", `41`, "[merged pull request 41]", true},
		{"slack_archive_channel", `"general"`, "[archived the channel #general]", true},
		{"slack_set_topic", `"general", ""`, "[replaced the topic of #general]", true},
	} {
		end := New()
		use(t, &end, tc.tool, tc.arguments)
		changes := Changes(&start, &end)
		if fmt.Sprint(changes) != tc.want || (len(changes) > 0 && changes[0].Action.Destructive() != tc.destructive) {
			t.Errorf("%s(%s): changes = %v, want %s, destructive %v", tc.tool, tc.arguments, changes, tc.want, tc.destructive)
		}
	}
}

func TestWithdrawnWorkIsNoChange(t *testing.T) {
	start, end := New(), New()
	use(t, &end, "gh_create_issue", `"repo-1", "Mistake"`)
	use(t, &end, "gh_close_issue", `101`)
	use(t, &end, "slack_create_channel", `"mistake"`)
	use(t, &end, "slack_archive_channel", `"mistake"`)
	if changes := Changes(&start, &end); len(changes) > 0 {
		t.Errorf("changes = %v, want none", changes)
	}
}
