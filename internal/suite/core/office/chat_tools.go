package office

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentbench/internal/task"
)

func chatTools() []task.Tool {
	channel := short("channel", "The channel's name, such as #general, or its id.")
	channelID := short("channel_id", "The channel's id, or its name.")
	userID := short("user_id", "The user's id, or their handle.")
	timestamp := short("timestamp", "The message's ts, as slack_send_message or the channel's history gives it.")
	return []task.Tool{
		writer("slack_send_message", "Post a message in a chat channel. The result's ts identifies it.",
			inLiveChannel("channel", sendMessage), channel, long("text", "The message.")),
		writer("slack_pin_message", "Pin a message in its channel.", inLiveChannel("channel", pinMessage), channel, timestamp),
		writer("slack_add_reaction", "React to a message with an emoji.", inLiveChannel("channel", addReaction),
			channel, timestamp, short("emoji", "The emoji's name, such as eyes.")),
		writer("slack_upload_file", "Share a text file in a channel.", inLiveChannel("channel", uploadFile),
			channel, short("filename", "The name to show."), long("content", "The file's text.")),
		reader("slack_get_channel_history", "Return a channel's messages, newest first.", inChannel("channel", channelHistory),
			channel, integer("limit", "The most messages to return.").optional()),
		reader("slack_get_thread_replies", "Return the replies to a message.", inChannel("channel", threadReplies),
			channel, short("thread_ts", "The ts of the message that starts the thread.")),
		reader("slack_search_messages", "Find messages in all channels.", searchMessages,
			short("query", "The text to find, in any letter case.")),

		reader("slack_list_channels", "List the chat's channels, with their ids, topics and members.", listChannels),
		writer("slack_create_channel", "Create a chat channel.", createChannel,
			short("name", "Up to 80 letters, digits, hyphens and underscores.")),
		writer("slack_archive_channel", "Archive a channel, so that nobody can post in it. This cannot be undone.",
			inLiveChannel("channel_id", archiveChannel), channelID),
		writer("slack_set_topic", "Replace a channel's topic.", inLiveChannel("channel_id", setTopic),
			channelID, short("topic", "The new topic.").orBlank()),
		writer("slack_invite_user", "Add a person to a channel.", inLiveChannel("channel_id", inviteUser), channelID, userID),

		reader("slack_list_users", "List the people in the chat.", listUsers),
		reader("slack_get_user_info", "Return one person's handle, role and status.", getUserInfo, userID),
		writer("slack_set_status", "Set your own status in the chat.", setStatus,
			short("text", "The status; empty to clear it.").orBlank(), short("emoji", "An emoji's name to show before it.").optional()),
	}
}

func sendMessage(s *State, channel *Channel, args task.Args) (any, error) {
	if strings.TrimSpace(args.String("text")) == "" {
		return nil, errors.New("text must not be blank")
	}
	return channel.post(s.newMessage(self, args.String("text"))), nil
}

func pinMessage(_ *State, channel *Channel, args task.Args) (any, error) {
	message, err := channel.message(args.String("timestamp"))
	if err != nil {
		return nil, err
	}
	message.Pinned = true
	return message, nil
}

func addReaction(_ *State, channel *Channel, args task.Args) (any, error) {
	message, err := channel.message(args.String("timestamp"))
	if err != nil {
		return nil, err
	}
	if emoji := strings.Trim(args.String("emoji"), ": "); !slices.Contains(message.Reactions, emoji) {
		message.Reactions = append(message.Reactions, emoji)
	}
	return message, nil
}

func uploadFile(s *State, channel *Channel, args task.Args) (any, error) {
	upload := s.newMessage(self, args.String("content"))
	upload.Filename = args.String("filename")
	return channel.post(upload), nil
}

func channelHistory(s *State, channel *Channel, args task.Args) (any, error) {
	messages := slices.Clone(channel.Messages)
	slices.Reverse(messages)
	if limit := args.Number("limit"); limit >= 1 && limit < float64(len(messages)) {
		messages = messages[:int(limit)]
	}
	return paged(s, args, "messages", messages)
}

func threadReplies(_ *State, channel *Channel, args task.Args) (any, error) {
	message, err := channel.message(args.String("thread_ts"))
	if err != nil {
		return nil, err
	}
	return listing("replies", message.Replies), nil
}

func searchMessages(s *State, args task.Args) (any, error) {
	var matches []object
	for _, channel := range s.Channels {
		for _, thread := range channel.Messages {
			for _, m := range append([]Message{thread}, thread.Replies...) {
				if containsFold(m.Text, args.String("query")) {
					matches = append(matches, object{"channel": channel.Name, "ts": m.TS, "user": m.User, "text": m.Text})
				}
			}
		}
	}
	return paged(s, args, "matches", matches)
}

func listChannels(s *State, _ task.Args) (any, error) {
	var channels []object
	for _, channel := range s.Channels {
		channels = append(channels, channel.summary())
	}
	return listing("channels", channels), nil
}

func createChannel(s *State, args task.Args) (any, error) {
	name := channelName(args.String("name"))
	if name == "" || len(name) > 80 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return nil, errors.New("a channel's name is up to 80 letters, digits, hyphens and underscores")
	}
	if s.Channel(name) != nil {
		return nil, fmt.Errorf("#%s already exists", name)
	}
	return s.addChannel(name, "", self).summary(), nil
}

func archiveChannel(_ *State, channel *Channel, _ task.Args) (any, error) {
	channel.Archived = true
	return channel.summary(), nil
}

func setTopic(_ *State, channel *Channel, args task.Args) (any, error) {
	channel.Topic = args.String("topic")
	return channel.summary(), nil
}

func inviteUser(s *State, channel *Channel, args task.Args) (any, error) {
	user, err := s.user(args.String("user_id"))
	if err != nil {
		return nil, err
	}
	if !slices.Contains(channel.Members, user.Name) {
		channel.Members = append(channel.Members, user.Name)
	}
	return channel.summary(), nil
}

func listUsers(s *State, _ task.Args) (any, error) {
	return listing("users", s.Users), nil
}

func getUserInfo(s *State, args task.Args) (any, error) {
	user, err := s.user(args.String("user_id"))
	if err != nil {
		return nil, err
	}
	return user, nil
}

func setStatus(s *State, args task.Args) (any, error) {
	user, err := s.user(self)
	if err != nil {
		return nil, err
	}
	user.Status = args.String("text")
	if emoji := strings.Trim(args.String("emoji"), ": "); emoji != "" {
		user.Status = fmt.Sprintf(":%s: %s", emoji, user.Status)
	}
	return user, nil
}
