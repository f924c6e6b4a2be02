package main

import (
	"fmt"
	"slices"
)

// report prints figures as they come, and counts the targets that are missed.
type report struct{ missed int }

func (*report) heading(text string) { fmt.Printf("\n%s\n", text) }

func (*report) note(name, detail string) { fmt.Printf("  %-44s %-28s %s\n", name, "", detail) }

// target prints a figure beside the most that it may be.
func (r *report) target(name string, got, most float64, unit, detail string) {
	verdict := "ok"
	if got > most {
		verdict = "MISS"
		r.missed++
	}
	fmt.Printf("  %-44s %-4s %-23s %s\n", name, verdict, fmt.Sprintf("%.3g ≤ %g %s", got, most, unit), detail)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rounds is how often each figure is taken. Figures that are compared take turns, as a shared
// machine changes speed from second to second.
const rounds = 7

// inTurns returns the median of each measurement.
func inTurns(measurements ...func() (float64, error)) ([]float64, error) {
	samples := make([][]float64, len(measurements))
	for range rounds {
		for i, measure := range measurements {
			sample, err := measure()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	medians := make([]float64, len(samples))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}
