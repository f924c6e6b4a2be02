package cli

import (
	"bufio"
	"fmt"
)

// page is a report for people. Errors of writing stay in the writer until Flush.
type page struct {
	*bufio.Writer
	palette
}

// write takes texts that are printable already.
func (p page) write(texts ...string) {
	for _, text := range texts {
		_, _ = p.WriteString(text)
	}
}

func (p page) line(texts ...string) { p.write(append(texts, "\n")...) }

// counted returns "1 test" or "2 tests".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
