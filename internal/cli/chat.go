package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/agent"
	"github.com/knack-skills/knack/internal/agent/session"
	"github.com/knack-skills/knack/internal/gateway"
	"github.com/knack-skills/knack/internal/text"
)

const chatHelp = `  $NAME, /NAME, /skill NAME   use a skill
  /off NAME..., /on NAME...   switch skills off or on in this conversation
  /new                        start afresh
  /exit                       leave, as Ctrl-D does

A line that ends in \ goes on in the next. Ctrl-C ends the turn.`

func (a *app) chat() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk with an agent",
		Long:  "Talk with an agent, one message a line.\n\n" + chatHelp,
		Example: `  knack chat
  knack chat --session-id trip`,
		Args: wantArgs(0, 0),
	}
	c := a.conversation(cmd, agent.DefaultSession)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.chatLoop(cmd.Context()) }
	return cmd
}

// chatLoop outlives a failed turn. Without a terminal, the exit code tells of it.
func (c *conversation) chatLoop(ctx context.Context) (outcome error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if _, _, err := c.viewer(""); err != nil {
		return err
	}
	interactive := c.canAsk()
	if interactive {
		c.stderr.printf("%s\n", c.stderr.paint(dim, "conversation "+text.Line(cmp.Or(c.session, agent.DefaultSession))+"; /help lists the commands"))
	}
	for {
		message, err := c.readMessage(ctx, interactive)
		switch {
		case errors.Is(err, io.EOF), strings.EqualFold(message, "/exit"), strings.EqualFold(message, "/quit"):
			return outcome
		case ctx.Err() != nil:
			return errInterrupted
		case err != nil:
			return err
		}
		if err = c.respond(ctx, message); err == nil {
			continue
		}
		if errors.Is(err, errInterrupted) && !interactive {
			return err
		}
		if c.printProblem(problemOf(err)); !interactive {
			outcome = exitStatus(1)
		}
	}
}

// readMessage joins the lines that end in a backslash.
func (c *conversation) readMessage(ctx context.Context, interactive bool) (string, error) {
	var lines []string
	for prompt := "> "; ; prompt = "… " {
		line, err := c.input.next(ctx, false, func() {
			if interactive {
				c.stderr.printf("%s", c.stderr.paint(cyan, prompt))
			}
		})
		if err != nil && interactive {
			c.stderr.printf("\n")
		}
		if err != nil && (len(lines) == 0 || !errors.Is(err, io.EOF)) {
			return "", err
		}
		line, more := strings.CutSuffix(line, `\`)
		if lines = append(lines, line); !more {
			return strings.TrimSpace(strings.Join(lines, "\n")), nil
		}
	}
}

// respond deals with one message. Ctrl-C ends that, and a second one the process.
func (c *conversation) respond(ctx context.Context, message string) (err error) {
	words := strings.Fields(message)
	if len(words) == 0 {
		return nil
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop)
	// Each message sees the config as it is now.
	c.config = sync.OnceValues(func() (*config.Config, error) { return config.Load(c.configOptions()) })
	switch command := strings.ToLower(words[0]); command {
	case "/help":
		c.stderr.printf("%s\n", chatHelp)
	case "/off", "/on":
		err = c.switchSkills(ctx, words[1:], command == "/off")
	default:
		err = c.turn(ctx, message)
	}
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// switchSkills changes the session's own record, which a gateway shares.
func (c *conversation) switchSkills(ctx context.Context, names []string, off bool) error {
	cfg, err := c.config()
	if err != nil {
		return err
	}
	owner, err := cfg.Agent(c.agent)
	if err != nil {
		return err
	}
	s, err := session.Open(ctx, cfg.Paths, owner.ID, c.session)
	if err != nil {
		return err
	}
	list, err := c.switched(ctx, s.State.Off, names, off)
	if err == nil {
		s.State.Off = list
	}
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}
	c.stderr.printf("switched off in this conversation: %s\n", text.Line(cmp.Or(strings.Join(list, ", "), "no skill")))
	return nil
}

// switched returns a copy of list with the named skills put in or taken out.
func (c *conversation) switched(ctx context.Context, list, names []string, off bool) (_ []string, err error) {
	list = slices.Clone(list)
	for _, name := range names {
		if name = strings.Trim(name, "$/,"); !slices.Contains(list, name) {
			if name, err = c.skillName(ctx, name); err != nil {
				return nil, err
			}
		}
		if list = slices.DeleteFunc(list, func(other string) bool { return other == name }); off {
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return list, nil
}

// skillName asks a running gateway too, since only it knows the nodes' skills.
func (c *conversation) skillName(ctx context.Context, typed string) (string, error) {
	snap, err := c.snapshot()
	if err != nil {
		return "", err
	}
	e, err := snap.Lookup(typed)
	if err == nil {
		return e.Name, nil
	}
	if client, _ := gateway.Running(snap.Config.Paths); client != nil && !c.local {
		info, err := client.Info(ctx, snap.Agent.ID, typed)
		return info.Name, err
	}
	return "", err
}
