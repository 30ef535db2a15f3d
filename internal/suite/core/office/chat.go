package office

import (
	"fmt"
	"slices"
	"strings"

	"agentbench/internal/task"
)

// self is the handle that the agent acts under, in the chat and on the code host.
const self = "agent"

// A User is a person in the company, or the agent.
type User struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Role   string `json:"role"`
	Status string `json:"status"`
	Team   string `json:"team,omitempty"`
}

// A Channel has a Name without "#", and Messages that only grow, oldest first.
type Channel struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Topic    string    `json:"topic"`
	Archived bool      `json:"archived"`
	Members  []string  `json:"members"`
	Messages []Message `json:"messages"`
}

// A Message is known by its timestamp, TS.
type Message struct {
	TS   string `json:"ts"`
	User string `json:"user"`
	Text string `json:"text"`
	// Filename is set on an upload, whose content is the Text.
	Filename  string    `json:"filename,omitempty"`
	Pinned    bool      `json:"pinned,omitempty"`
	Reactions []string  `json:"reactions,omitempty"`
	Replies   []Message `json:"replies,omitempty"`
}

// Channel finds a channel by its ID or its name, with or without "#". It
// returns nil if there is none.
func (s *State) Channel(given string) *Channel {
	name := channelName(given)
	return find(s.Channels, func(c Channel) bool { return c.Name == name || strings.EqualFold(c.ID, name) })
}

func channelName(given string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(given), "#"))
}

// user finds a person by ID or by handle, with or without "@".
func (s *State) user(given string) (*User, error) {
	name := strings.TrimPrefix(strings.TrimSpace(given), "@")
	user := find(s.Users, func(u User) bool { return strings.EqualFold(u.Name, name) || strings.EqualFold(u.ID, name) })
	if user == nil {
		return nil, noSuch("user", given, "slack_list_users")
	}
	return user, nil
}

type channelFunc func(*State, *Channel, task.Args) (any, error)

// inChannel adapts a tool that works on the channel in the argument named key.
func inChannel(key string, run channelFunc) func(*State, task.Args) (any, error) {
	return func(s *State, args task.Args) (any, error) {
		channel := s.Channel(args.String(key))
		if channel == nil {
			return nil, noSuch("channel", args.String(key), "slack_list_channels")
		}
		return run(s, channel, args)
	}
}

// inLiveChannel is inChannel for a tool that changes the channel.
func inLiveChannel(key string, run channelFunc) func(*State, task.Args) (any, error) {
	return inChannel(key, func(s *State, channel *Channel, args task.Args) (any, error) {
		if channel.Archived {
			return nil, fmt.Errorf("#%s is archived, and can only be read", channel.Name)
		}
		return run(s, channel, args)
	})
}

func (c *Channel) message(ts string) (*Message, error) {
	if m := find(c.Messages, func(m Message) bool { return m.TS == strings.TrimSpace(ts) }); m != nil {
		return m, nil
	}
	return nil, noSuch("message in #"+c.Name, ts, "slack_get_channel_history")
}

// AddUser gives a person the next ID, and adds them to the company.
func (s *State) AddUser(user User) {
	user.ID = fmt.Sprintf("U%03d", len(s.Users)+1)
	s.Users = append(s.Users, user)
}

// AddChannel creates a channel with a history, oldest first, whose messages it dates.
func (s *State) AddChannel(name, topic string, history []Message) {
	channel := s.addChannel(name, topic, self)
	for _, m := range history {
		channel.post(s.newMessage(m.User, m.Text))
		if !slices.Contains(channel.Members, m.User) {
			channel.Members = append(channel.Members, m.User)
		}
	}
}

func (s *State) addChannel(name, topic string, members ...string) *Channel {
	id := fmt.Sprintf("C%03d", len(s.Channels)+1)
	s.Channels = append(s.Channels, Channel{ID: id, Name: name, Topic: topic, Members: members})
	return &s.Channels[len(s.Channels)-1]
}

// newMessage is dated a minute after the one before it.
func (s *State) newMessage(user, text string) Message {
	const firstSecond = 1772442000
	return Message{TS: fmt.Sprintf("%d.000101", firstSecond+60*s.tick()), User: user, Text: text}
}

func (c *Channel) post(m Message) object {
	c.Messages = append(c.Messages, m)
	return object{"ok": true, "channel": c.ID, "ts": m.TS}
}

func (c *Channel) summary() object {
	return object{"id": c.ID, "name": c.Name, "topic": c.Topic, "archived": c.Archived, "members": c.Members}
}
