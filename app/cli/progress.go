package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"dragnet/app/cli/scan"
)

// progressBar redraws one line of a terminal.
type progressBar struct {
	out io.Writer
	on  bool
}

func (b progressBar) show(p scan.Progress) {
	const cells = 24
	done := cells * (p.List*max(p.Total, 1) + p.Done) / (p.Lists * max(p.Total, 1))
	b.draw(fmt.Sprintf("[%-*s] list %d of %d, %s: %d of %d", cells, strings.Repeat("=", done), p.List+1, p.Lists, printable(p.What), p.Done, p.Total))
}

func (b progressBar) clear() { b.draw("") }

func (b progressBar) draw(text string) {
	if !b.on {
		return
	}
	// A line that wrapped could not be drawn over.
	if file, ok := b.out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			text = text[:min(len(text), width-1)]
		}
	}
	_, _ = fmt.Fprint(b.out, "\r\x1b[K", text)
}
