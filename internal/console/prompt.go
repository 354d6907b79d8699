package console

import (
	"context"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/internal/exit"
)

// Consent is the flag of a command that asks before it writes.
type Consent struct {
	Yes bool `short:"y" help:"Go ahead without asking. Needed where there is no terminal."`
}

// CanAsk reports whether stdin and stderr are terminals.
func (c *Console) CanAsk() bool { return c.isInteractive }

// RequireConfirmation returns nil if consent.Yes is set or the user confirms question, and otherwise an exit.Refused error.
func (c *Console) RequireConfirmation(ctx context.Context, consent Consent, question string) error {
	if consent.Yes {
		return nil
	}
	if !c.isInteractive {
		return exit.Refused.Errorf("there is no terminal on which to ask %q, so nothing was written; pass --yes to go ahead", question)
	}
	answer, err := c.ReadAnswer(ctx, question+" [y/N]")
	if err != nil || strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes") {
		return err
	}
	return exit.Refused.Errorf("not confirmed, so nothing was written")
}

// ReadAnswer prints prompt and returns one trimmed line. At end of input it returns an exit.Refused error.
func (c *Console) ReadAnswer(ctx context.Context, prompt string) (string, error) {
	_, _ = fmt.Fprint(c.err, escapeControlsPerLine(prompt), " ")
	answers := make(chan bool, 1)
	go func() { answers <- c.in.Scan() }()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(c.err)
		return "", ctx.Err()
	case answered := <-answers:
		if !answered {
			_, _ = fmt.Fprintln(c.err)
			return "", exit.Refused.Errorf("no answer was given, so nothing was written")
		}
		return strings.TrimSpace(c.in.Text()), nil
	}
}
