package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
	"dragnet/test/controlplane"
)

// maxGrowth is how much more time and memory ten times the input may take.
const maxGrowth = 12

// listItems is the number of Pods in the List that is measured.
const listItems = 5000

// timed measures the milliseconds of work, repeating it until that can be told.
func timed(work job) func() (float64, error) {
	return func() (float64, error) {
		for runs, start := 1.0, time.Now(); ; runs++ {
			if err := work(); err != nil || time.Since(start) > span/8 {
				return float64(time.Since(start)) / 1e6 / runs, err
			}
		}
	}
}

// allocated returns the KiB that work allocates.
func allocated(work job) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / 1024, err
}

func (b *bench) wide(context.Context) error {
	b.heading("Other inputs, in this process: growth of time and allocation for ten times the input")
	large := workload.Wide(10)
	for i, small := range workload.Wide(1) {
		for _, way := range interfaces {
			var measurements []func() (float64, error)
			for _, c := range []workload.Case{small, large[i]} {
				dir, err := os.MkdirTemp(b.cluster.Dir, "wide")
				if err != nil {
					return err
				}
				work, err := way.prepare(c, dir)
				if err != nil {
					return err
				}
				measurements = append(measurements, timed(work), func() (float64, error) { return allocated(work) })
			}
			f, err := inTurns(measurements...)
			if err != nil {
				return err
			}
			b.growth(small.Name+", "+way.name, f, "KiB")
		}
	}
	return nil
}

// growth takes the time and memory of the small input, then those of the large one.
func (b *bench) growth(name string, f []float64, unit string) {
	b.target(name, max(f[2]/f[0], f[3]/f[1]), maxGrowth, "×", fmt.Sprintf("%.4g → %.4g ms; %.0f → %.0f %s", f[0], f[2], f[1], f[3], unit))
}

func tenThousandRules() map[string][]*doc.Value {
	_, spread := elsewhere()
	return map[string][]*doc.Value{
		"1,000 namespaces": spread,
		"teams-10000":      workload.ModRules(workload.Namespace, workload.Teams(10_000)),
		"regex-10000":      workload.ModRules(workload.Namespace, workload.Regex(10_000)),
	}
}

func replaceOne(rules []*doc.Value) (job, error) {
	s, err := load(rules)
	data := rules[len(rules)/2+1].JSON()
	return func() error {
		compiled, errs := rule.Load(data, v1beta1.DefaultSystemNamespace, nil)
		if len(errs) == 0 {
			s.Put(compiled)
		}
		return errs.ToAggregate()
	}, err
}

func (b *bench) store(context.Context) error {
	b.heading("Store of 10,000 rules, in this process, compiling included")
	sets := tenThousandRules()
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		replace, err := replaceOne(sets[name])
		if err != nil {
			return err
		}
		f, err := inTurns(timed(replace), timed(func() error {
			_, err := load(sets[name])
			return err
		}))
		if err != nil {
			return err
		}
		b.target("replace one, "+name, f[0], 5, "ms", "")
		b.target("load all, "+name, f[1]/1e3, 3, "s", "")
	}
	return nil
}

// writePods writes count Pods to one file, and to as many files in a folder.
func (b *bench) writePods(count int) (file, folder string, err error) {
	file, folder = b.path(fmt.Sprint("pods-", count, ".yaml")), b.path(fmt.Sprint("pods-", count))
	pod, err := yamldoc.Marshal(workload.Pod(2)), os.Mkdir(folder, 0o700)
	pods := make([][]byte, count)
	for i := range pods {
		pods[i] = bytes.ReplaceAll(pod, []byte(workload.Marker), fmt.Appendf(nil, "%08d", i))
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".yaml")), pods[i], 0o600))
	}
	return file, folder, errors.Join(err, os.WriteFile(file, bytes.Join(pods, []byte("---\n")), 0o600))
}

// printPeak runs a program, and prints its milliseconds and the MiB of its peak memory. Linux starts
// a child's peak at that of its parent, so this must be a process of its own.
func printPeak(program string, args []string) error {
	cmd, start := exec.Command(program, args...), time.Now()
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	fmt.Println(float64(time.Since(start))/1e6, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss/1024)
	return nil
}

// command measures the time of a program, and its memory in the same run.
func (b *bench) command(ctx context.Context, env []string, args ...string) []func() (float64, error) {
	var peak float64
	return []func() (float64, error){func() (elapsed float64, err error) {
		cmd := exec.CommandContext(ctx, b.self, append([]string{"peak"}, args...)...)
		cmd.Env = append(os.Environ(), env...)
		out, err := controlplane.Output(cmd)
		if err == nil {
			_, err = fmt.Sscan(out, &elapsed, &peak)
		}
		return elapsed, err
	}, func() (float64, error) { return peak, nil }}
}

func (b *bench) apply(ctx context.Context) error {
	b.heading("dragnet apply: Pods in YAML, core rules")
	rules := b.path("core.json")
	file, folder, err1 := b.writePods(1000)
	largeFile, largeFolder, err2 := b.writePods(10_000)
	if err := errors.Join(err1, err2, os.WriteFile(rules, workload.List(workload.ModRules(workload.Namespace, workload.Core())...),
		0o600)); err != nil {
		return err
	}
	apply := func(input string, env ...string) []func() (float64, error) {
		return b.command(ctx, env, b.cluster.Binary, "apply", "-r", rules, input)
	}
	const oneCore = "GOMAXPROCS=1"
	f, err := inTurns(b.command(ctx, []string{oneCore}, b.self, "roundtrip", file)[0], apply(file)[0], apply(file, oneCore)[0])
	if err != nil {
		return err
	}
	b.target("1,000 Pods", f[1]/f[0], 0.6, "× round trip",
		fmt.Sprintf("%.0f ms (on one core %.0f ms); decode and encode on one core %.0f ms", f[1], f[2], f[0]))
	for _, inputs := range [][3]string{{"one file of 1,000 → 10,000", file, largeFile}, {"1,000 → 10,000 files", folder, largeFolder}} {
		f, err = inTurns(slices.Concat(apply(inputs[1]), apply(inputs[2]))...)
		if err != nil {
			return err
		}
		b.growth(inputs[0], f, "MiB at most")
	}
	return b.applyToList(apply)
}

// applyToList compares the peak memory for a List, as kubectl prints it, with that for its items as documents.
func (b *bench) applyToList(apply func(input string, env ...string) []func() (float64, error)) error {
	pod := workload.Pod(2)
	list := doc.NewObject().With("apiVersion", doc.NewString("v1")).
		With("items", doc.NewList(slices.Repeat([]*doc.Value{pod}, listItems)...)).With("kind", doc.NewString("List"))
	for _, format := range []struct {
		name, separator string
		encode          func(*doc.Value) []byte
	}{{"YAML", "---\n", yamldoc.Marshal}, {"JSON", "\n", indentedJSON}} {
		documents, oneList := b.path("documents."+format.name), b.path("list."+format.name)
		stream := bytes.Repeat(append(format.encode(pod), format.separator...), listItems)
		if err := errors.Join(os.WriteFile(documents, stream, 0o600), os.WriteFile(oneList, format.encode(list), 0o600)); err != nil {
			return err
		}
		f, err := inTurns(slices.Concat(apply(documents), apply(oneList))...)
		if err != nil {
			return err
		}
		b.target("a List of 5,000, "+format.name, f[3]/f[1], 2, "× memory of documents",
			fmt.Sprintf("%.0f against %.0f MiB at most; %.0f against %.0f ms", f[3], f[1], f[2], f[0]))
	}
	return nil
}

func indentedJSON(v *doc.Value) []byte {
	var text bytes.Buffer
	_ = json.Indent(&text, v.JSON(), "", "    ") // it is valid JSON
	return text.Bytes()
}
