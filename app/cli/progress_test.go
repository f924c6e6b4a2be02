package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/controllers/scan"
)

func TestTheProgressBarRedrawsOneLine(t *testing.T) {
	var out strings.Builder
	bar := progressBar{&out, true}
	bar.show(scan.Progress{List: 0, Lists: 2, What: "jobs.batch"})
	bar.show(scan.Progress{List: 1, Lists: 2, What: "pods", Done: 500, Total: 1000})
	bar.clear()
	assert.Equal(t, []string{
		"",
		"[                        ] list 1 of 2, jobs.batch: 0 of 0",
		"[==================      ] list 2 of 2, pods: 500 of 1000",
		"",
	}, strings.Split(out.String(), "\r\x1b[K"))
}
