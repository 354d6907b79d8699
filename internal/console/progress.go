package console

import (
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// Progress is a bar on stderr, with log lines above it. Off a terminal it is nil, and does nothing.
type Progress struct {
	bar    *mpb.Bar
	finish func()
}

// StartProgress starts a bar, or a spinner if total is 0. Call RemoveBar before printing or prompting.
func (c *Console) StartProgress(label string, total int64) *Progress {
	if !c.showsProgress {
		return nil
	}
	var display *mpb.Progress
	stderr := c.err.replaceWriter(func(writer io.Writer) io.Writer {
		display = mpb.New(mpb.WithOutput(writer), mpb.WithWidth(40), mpb.WithAutoRefresh())
		return display
	})
	name, elapsed := decor.Name(EscapeControls(label)), decor.Elapsed(decor.ET_STYLE_GO)
	var bar *mpb.Bar
	if total > 0 {
		bar = display.AddBar(total, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(name),
			mpb.AppendDecorators(decor.CountersNoUnit("%d of %d, "), elapsed))
	} else {
		bar = display.AddSpinner(0, mpb.BarWidth(3), mpb.PrependDecorators(name), mpb.AppendDecorators(elapsed))
	}
	return &Progress{bar: bar, finish: func() {
		c.err.replaceWriter(func(io.Writer) io.Writer {
			bar.Abort(true)
			display.Wait()
			return stderr
		})
	}}
}

// SetProgress sets the completed count to done.
func (p *Progress) SetProgress(done int64) {
	if p != nil {
		p.bar.SetCurrent(done)
	}
}

// RemoveBar removes the bar. It is idempotent.
func (p *Progress) RemoveBar() {
	if p != nil {
		p.finish()
	}
}
