package office

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func toolNamed(t *testing.T, name string) task.Tool {
	t.Helper()
	tool := find(allTools(), func(tool task.Tool) bool { return tool.Name == name })
	if tool == nil {
		t.Fatalf("no tool %s", name)
	}
	return *tool
}

// use calls a tool with a JSON array of its arguments, in order. It returns the
// result as JSON, or "error: " and the message.
func use(t *testing.T, s *State, name, arguments string) string {
	t.Helper()
	var values []any
	if err := json.Unmarshal([]byte("["+arguments+"]"), &values); err != nil {
		t.Fatal(err)
	}
	tool, args := toolNamed(t, name), task.Args{}
	for i, value := range values {
		args[tool.Params[i].Name] = value
	}
	return outcome(t, tool, s, args)
}

func outcome(t *testing.T, tool task.Tool, s *State, args task.Args) string {
	t.Helper()
	result, err := tool.Run(s, args)
	if err != nil {
		return "error: " + err.Error()
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil || out.String()[0] != '{' {
		t.Fatalf("%s(%v) gave %v, which is no JSON object: %v", tool.Name, args, result, err)
	}
	return out.String()
}

// An exchange is a call, and text that its outcome must hold.
type exchange struct{ tool, arguments, want string }

func converse(t *testing.T, exchanges []exchange) {
	t.Helper()
	s := New()
	for _, e := range exchanges {
		got := use(t, &s, e.tool, e.arguments)
		failed, shouldFail := strings.HasPrefix(got, "error: "), strings.HasPrefix(e.want, "error: ")
		if failed != shouldFail || !strings.Contains(got, strings.TrimPrefix(e.want, "error: ")) {
			t.Errorf("%s(%s) = %s\nwant %s", e.tool, e.arguments, got, e.want)
		}
	}
}

func TestToolsKeepTheirNamesAndArguments(t *testing.T) {
	// "#" marks an integer, and "?" an optional argument.
	want := strings.Fields(`
		fs_read_file(path) fs_list_directory(path) fs_delete_file(path) fs_stat_file(path) fs_file_exists(path)
		fs_count_lines(path) fs_mkdir(path) fs_write_file(path,content) fs_append_file(path,content)
		fs_copy_file(source,destination) fs_move_file(source,destination) fs_search_files(pattern)
		fs_read_lines(path,start#,end#) fs_grep(path,pattern) fs_tree()

		gh_list_repos() gh_get_rate_limit() gh_get_user() gh_get_repo(name) gh_list_issues(repo,state?)
		gh_create_issue(repo,title,body?) gh_close_issue(issue_id#) gh_add_label(issue_id#,label)
		gh_assign_reviewer(issue_id#,reviewer) gh_create_branch(repo,branch,base?) gh_list_branches(repo) gh_list_prs(repo)
		gh_list_commits(repo) gh_list_releases(repo) gh_create_pr(repo,title,head,base) gh_merge_pr(pr_id#)
		gh_get_commit(repo,sha) gh_search_code(query) gh_get_file_content(repo,path) gh_create_release(repo,tag,name)

		slack_send_message(channel,text) slack_list_channels() slack_list_users() slack_create_channel(name)
		slack_archive_channel(channel_id) slack_invite_user(channel_id,user_id) slack_upload_file(channel,filename,content)
		slack_add_reaction(channel,timestamp,emoji) slack_search_messages(query) slack_set_topic(channel_id,topic)
		slack_get_user_info(user_id) slack_get_thread_replies(channel,thread_ts) slack_set_status(text,emoji?)
		slack_pin_message(channel,timestamp) slack_get_channel_history(channel,limit#?)

		convert_currency translate_text generate_qr_code compress_image send_email generate_password get_weather
		calculate_bmi shorten_url validate_json dns_lookup base64_encode base64_decode hash_text format_date generate_uuid
		ip_geolocation text_to_speech ocr_image sentiment_analysis regex_match json_to_csv csv_to_json markdown_to_html
		calculate_distance color_converter cron_parser diff_text whois_lookup pdf_extract_text`)
	if len(want) != 80 || len(allTools()) != 80 {
		t.Fatalf("%d tools are expected and %d offered, want 80", len(want), len(allTools()))
	}
	for _, entry := range want {
		name, _, fixed := strings.Cut(entry, "(")
		if got := signature(toolNamed(t, name)); fixed && got != entry {
			t.Errorf("got %s, want %s", got, entry)
		}
	}
}

func signature(tool task.Tool) string {
	var params []string
	for _, p := range tool.Params {
		if p.Type == task.Integer {
			p.Name += "#"
		}
		if p.Optional {
			p.Name += "?"
		}
		params = append(params, p.Name)
	}
	return tool.Name + "(" + strings.Join(params, ",") + ")"
}

func TestAttemptsShareNoState(t *testing.T) {
	box := Toolbox(New())
	first := box.NewState().(*State)
	use(t, first, "fs_delete_file", `"README.md"`)
	use(t, first, "gh_close_issue", `21`)
	if !reflect.DeepEqual(*box.NewState().(*State), New()) {
		t.Error("one attempt changed the state that the next starts from")
	}
}

// junkArgs mixes nonsense with names that exist, so that calls get past their first check.
func junkArgs(random *rand.Rand, tool task.Tool) task.Args {
	texts := []string{
		"", " ", ".", "..", "/", "//", `\`, "#", "@", "*", "**/", "[", "(", "\x00", "é世界", "%", "%!", "-", "a\nb", `"`, "{}", "[null]", "[{}]",
		"a,a\n1,2", ".{1000}", "*/0 * * * *", "1-/9223372036854775807 * * * *", "rgb(300,0,0)", "::1", "2026-03-02", "http://", "a@b",
		"README.md", "README.md/x", "reports", "new/", "../workspace/a/b", "repo-1", "main", "next", "general", "C002", "oncall",
		"1772442060.000101", "usd", "jpy", "logo.png", strings.Repeat("a/", 500), strings.Repeat("x", maxTextBytes+1),
	}
	numbers := []float64{0, 1, -1, 2, 0.5, 21, 41, 90, 101, 1 << 62, 1 << 63, -1e308, 1e308}
	args := task.Args{}
	for _, p := range tool.Params {
		switch {
		case p.Optional && random.IntN(2) == 0:
		case p.Type == task.String:
			args[p.Name] = texts[random.IntN(len(texts))]
		default:
			args[p.Name] = numbers[random.IntN(len(numbers))]
		}
	}
	return args
}

func TestJunkIsHandledDeterministically(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		start, first, second := New(), New(), New()
		for _, tool := range slices.Repeat(allTools(), 40) {
			args := junkArgs(random, tool)
			if a, b := outcome(t, tool, &first, args), outcome(t, tool, &second, args); a != b {
				t.Fatalf("seed %d: %s(%v) gave both %s and %s", seed, tool.Name, args, a, b)
			}
		}
		if !slices.Equal(Changes(&start, &first), Changes(&start, second.clone())) {
			t.Errorf("seed %d: the same calls made different changes", seed)
		}
		for p := range first.Files {
			if first.isFolder(p) {
				t.Errorf("seed %d: %q is both a file and a folder", seed, p)
			}
		}
	}
}

func TestStateStopsGrowing(t *testing.T) {
	big := strings.Repeat("x", maxTextBytes)
	for name, argsFor := range map[string]func(unique string) task.Args{
		"fs_copy_file":       func(unique string) task.Args { return task.Args{"source": "big", "destination": unique} },
		"slack_send_message": func(string) task.Args { return task.Args{"channel": "general", "text": "x"} },
		"gh_create_issue":    func(string) task.Args { return task.Args{"repo": "repo-1", "title": "x", "body": big} },
	} {
		s, tool := New(), toolNamed(t, name)
		s.Files["big"] = big
		var err error
		for i := 1; err == nil && i < 10_000; i++ {
			_, err = tool.Run(&s, argsFor(strings.Repeat("n", i)))
		}
		if encoded, _ := json.Marshal(s); !errors.Is(err, errQuota) || len(encoded) > 2*quotaBytes {
			t.Errorf("%s: the state has %d bytes, and the last error is %v", name, len(encoded), err)
		}
		if got := use(t, &s, "slack_get_channel_history", `"general"`); strings.Count(got, `"ts"`) > maxListed {
			t.Errorf("%s: a listing has more than %d items", name, maxListed)
		}
	}
}
