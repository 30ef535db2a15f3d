package office

import "testing"

func TestFileTools(t *testing.T) {
	converse(t, []exchange{
		{"fs_write_file", `"./a.txt", "one\n"`, `"path":"a.txt"`},
		{"fs_append_file", `"/agentbench_run/workspace/a.txt", "two\nthree"`, `"bytes":13`},
		{"fs_read_file", `"C:\\workspace\\run 1\\workspace\\a.txt"`, `"content":"one\ntwo\nthree"`},
		{"fs_count_lines", `"/a.txt"`, `"lines":3`},
		{"fs_read_lines", `"a.txt", 2, 1e300`, `["two","three"]`},
		{"fs_read_lines", `"a.txt", 3, 2`, "error: not before start"},
		{"fs_stat_file", `"a.txt"`, `"type":"file"`},
		{"fs_grep", `"", "^tw"`, `[{"path":"a.txt","line":2,"text":"two"}]`},
		{"fs_grep", `"reports", "^tw"`, `"total":0`},
		{"fs_grep", `".", ".{1000}"`, "error: too complex"},

		{"fs_copy_file", `"a.txt", "reports"`, `"to":"reports/a.txt"`},
		{"fs_copy_file", `"a.txt", "v1.0/"`, `"to":"v1.0/a.txt"`},
		{"fs_copy_file", `"a.txt", "x/y/b.txt"`, `"to":"x/y/b.txt"`},
		{"fs_move_file", `"a.txt", "."`, "error: already there"},
		{"fs_move_file", `"a.txt", "README.md/a.txt"`, "error: is a file, not a folder"},
		{"fs_move_file", `"a.txt", "logs"`, `"to":"logs/a.txt"`},
		{"fs_file_exists", `"a.txt"`, `"exists":false`},
		{"fs_move_file", `"a.txt", "logs"`, "error: no such file or folder"},
		{"fs_move_file", `"logs", "old"`, "error: is a folder"},
		{"fs_search_files", `"**/a.*"`, `["logs/a.txt","reports/a.txt","v1.0/a.txt"]`},
		{"fs_search_files", `"ON_CALL"`, `["handbook/on_call.md"]`},

		{"fs_delete_file", `"logs"`, "error: in use"},
		{"fs_delete_file", `"logs/a.txt"`, `"deleted"`},
		{"fs_stat_file", `"logs"`, `"entries":0`},
		{"fs_delete_file", `"logs"`, `"deleted"`},
		{"fs_mkdir", `"p/q"`, `"created":true`},
		{"fs_list_directory", `"/tmp/run/workspace"`, `["README.md","configs/","handbook/","p/","reports/","v1.0/","x/"]`},
		{"fs_list_directory", `"README.md"`, "error: is a file"},
		{"fs_tree", ``, `"p/q/"`},
		{"fs_write_file", `"p", "text"`, "error: is a folder"},
		{"fs_read_file", `"../secret"`, "error: outside the file store"},
		{"fs_read_file", `" "`, "error: path must not be blank"},
	})
}

func TestCodeHostTools(t *testing.T) {
	converse(t, []exchange{
		{"gh_list_repos", ``, `"total":5`},
		{"gh_get_user", ``, `"login":"agent"`},
		{"gh_get_rate_limit", ``, `"limited":false`},
		{"gh_create_issue", `"shop/Repo-2", "Down"`, `"id":101,"repo":"repo-2"`},
		{"gh_create_issue", `"repo-9", "Down"`, "error: no such repository"},
		{"gh_get_repo", `"repo-2"`, `"open_issues":2`},
		{"gh_add_label", `101, "bug"`, `"labels":["bug"]`},
		{"gh_add_label", `101, "BUG"`, `"labels":["bug"]`},
		{"gh_assign_reviewer", `101, "@oncall"`, `"assignees":["oncall"]`},
		{"gh_assign_reviewer", `101, "nobody"`, "error: no such user"},
		{"gh_close_issue", `101`, `"state":"closed"`},
		{"gh_close_issue", `999`, `error: no such issue: "999"`},
		{"gh_list_issues", `"repo-2"`, `"total":1`},
		{"gh_list_issues", `"repo-2", "all"`, `"total":2`},
		{"gh_list_issues", `"repo-2", "stale"`, "error: open, closed or all"},

		{"gh_create_pr", `"repo-1", "Fix", "fix", "main"`, "error: no such branch"},
		{"gh_create_branch", `"repo-1", "fix"`, `"base":"main"`},
		{"gh_create_branch", `"repo-1", "fix"`, "error: already has"},
		{"gh_list_branches", `"repo-1"`, `["main","next","fix"]`},
		{"gh_create_pr", `"repo-1", "Fix", "fix", "main"`, `"id":102`},
		{"gh_merge_pr", `102`, `"state":"merged"`},
		{"gh_merge_pr", `102`, "error: already merged"},
		{"gh_list_prs", `"repo-1"`, `"total":2`},
		{"gh_list_commits", `"repo-1"`, "Merge pull request 102: Fix"},
		{"gh_get_commit", `"repo-1", "` + New().Repos[0].Commits[1].SHA[:7] + `"`, "Add the settings"},
		{"gh_search_code", `"max_retries"`, `"repo":"repo-2","path":"src/settings.py"`},
		{"gh_get_file_content", `"repo-2", "/src/settings.py"`, "MAX_RETRIES = 3"},
		{"gh_create_release", `"repo-1", "v1.0.0", "Again"`, "error: already has"},
		{"gh_create_release", `"repo-1", "v1.1.0", "Second"`, `"tag":"v1.1.0"`},
		{"gh_list_releases", `"repo-1"`, `"total":2`},
	})
}

func TestChatTools(t *testing.T) {
	const ts = `"1772442780.000101"`
	converse(t, []exchange{
		{"slack_send_message", `"#Incidents", "Fire"`, `"ok":true,"ts":` + ts},
		{"slack_send_message", `"#nowhere", "Fire"`, "error: no such channel"},
		{"slack_pin_message", `"general", ` + ts, "error: no such message in #general"},
		{"slack_pin_message", `"C003", ` + ts, `"pinned":true`},
		{"slack_add_reaction", `"incidents", ` + ts + `, ":eyes:"`, `["eyes"]`},
		{"slack_get_channel_history", `"incidents", 1`, `"text":"Fire","pinned":true,"reactions":["eyes"]}]`},
		{"slack_get_thread_replies", `"general", "1772442060.000101"`, "The pager stays on."},
		{"slack_search_messages", `"PAGER"`, `"total":1`},

		{"slack_create_channel", `"War room"`, "error: letters, digits"},
		{"slack_create_channel", `"#war-room"`, `"id":"C007"`},
		{"slack_create_channel", `"war-room"`, "error: already exists"},
		{"slack_invite_user", `"C007", "U002"`, `["agent","oncall"]`},
		{"slack_set_topic", `"war-room", "Fire"`, `"topic":"Fire"`},
		{"slack_upload_file", `"war-room", "log.txt", "Smoke"`, `"ok":true`},
		{"slack_archive_channel", `"war-room"`, `"archived":true`},
		{"slack_send_message", `"war-room", "Hello"`, "error: is archived"},
		{"slack_get_channel_history", `"war-room"`, `"filename":"log.txt"`},
		{"slack_list_channels", ``, `"total":7`},

		{"slack_set_status", `"Busy", "fire"`, `":fire: Busy"`},
		{"slack_get_user_info", `"agent"`, `":fire: Busy"`},
		{"slack_list_users", ``, `"total":5`},
	})
}

func TestDecoys(t *testing.T) {
	converse(t, []exchange{
		{"base64_encode", `"hi?>"`, `"aGk/Pg=="`},
		{"base64_decode", `"aGk_Pg"`, `"hi?>"`},
		{"base64_decode", `"/w=="`, `"hex":"ff"`},
		{"hash_text", `"abc"`, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
		{"hash_text", `"abc", "MD5"`, "900150983cd24fb0d6963f7d28e17f72"},
		{"validate_json", `"[1,]"`, `"valid":false`},
		{"json_to_csv", `"[{\"b\": \"x,y\", \"a\": 1}, {\"a\": null}]"`, `"a,b\n1,\"x,y\"\n,\n"`},
		{"csv_to_json", `"a,b\n1,2"`, `[{"a":"1","b":"2"}]`},

		{"regex_match", `"(\\d)x", "1x 2x"`, `{"groups":["2"],"text":"2x"}`},
		{"diff_text", `"a\nb\nc", "a\nc\nd"`, `[" a","-b"," c","+d"]`},
		{"markdown_to_html", `"## A\n\n**b** <\n\n* c\n* *d*"`, `<h2>A</h2>\n<p><strong>b</strong> &lt;</p>\n<ul>\n<li>c</li>\n<li><em>d</em></li>\n</ul>`},
		{"sentiment_analysis", `"Not good, and slow."`, `"score":-2,"sentiment":"negative"`},

		{"calculate_bmi", `70, 1.75`, `22.9`},
		{"calculate_distance", `0, 0, 0, 180`, `"kilometres":20015.1`},
		{"color_converter", `"#F80"`, `"hsl":"hsl(32, 100%, 50%)","rgb":"rgb(255, 136, 0)"`},
		{"color_converter", `"rgb(0, 0, 255)"`, `"hex":"#0000ff","hsl":"hsl(240, 100%, 50%)"`},
		{"format_date", `"2026-03-02", "%A %d %B, 100%%"`, "Monday 02 March, 100%"},
		{"cron_parser", `"*/20 9-11,10 1 6/3 0"`, `"hours":[9,10,11],"minutes":[0,20,40],"months":[6,9,12]`},
		{"cron_parser", `"60 * * * *"`, "error: minutes from 0 to 59"},

		{"convert_currency", `100, "USD", "eur"`, `"amount":92,`},
		{"translate_text", `"Hello!", "fr"`, "bonjour"},
		{"get_weather", `"Tokyo"`, "cloudy"},
		{"get_weather", `"Atlantis"`, `error: no data for the city "atlantis"; there is only: london,`},
		{"dns_lookup", `"example.org."`, "203.0.113.10"},
		{"whois_lookup", `"example.com"`, "Example Registrar"},
		{"ip_geolocation", `"203.0.113.10"`, "Tokyo"},

		{"ocr_image", `"media/logo.png"`, "Example Shop"},
		{"compress_image", `"logo.png", 50`, `"compressed_bytes":24000`},
		{"pdf_extract_text", `"price_list.pdf"`, "Basic 9.00"},
		{"generate_qr_code", `"https://example.com/"`, `"modules_per_side":25`},
		{"text_to_speech", `"one two three four five"`, `"seconds":2,`},

		{"send_email", `"oncall@example.com", "Hi", ""`, `"queued":true`},
		{"send_email", `"oncall", "Hi", ""`, "error: must be an address"},
		{"shorten_url", `"https://example.com/long"`, "https://s.example.com/"},
		{"generate_password", `7`, "error: from 8 to 64"},
		{"generate_password", `64`, `"password"`},
		{"generate_uuid", ``, `"uuid"`},
	})
}
