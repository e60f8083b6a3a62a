package main

import (
	"fmt"
	"strings"

	"github.com/guiyi/guiyi/internal/meter"
)

func (b *bench) printNight(fleet step, alone []step) {
	total := step{name: "Postgres alone", cpu: make([]float64, 1)}
	for _, part := range alone {
		total.wall += part.wall
		total.cpu[0] += part.cpu[0]
	}
	fmt.Print("\n| Work | Time | CPU: Postgres |")
	for _, n := range b.nodes {
		fmt.Printf(" CPU: %s |", n.name)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", 2+len(b.nodes)))
	b.printStep(fleet, fleet.cpu)
	for _, part := range append(alone, total) {
		b.printStep(part, part.cpu[:1])
	}
	var cpu float64
	for _, seconds := range fleet.cpu {
		cpu += seconds
	}
	fmt.Printf("\nThe fleet did %.0f rows a second, in %.2f times the time of Postgres alone. Postgres used %.0f%% of the run's CPU time.\n",
		float64(b.rows)/fleet.wall.Seconds(), fleet.wall.Seconds()/total.wall.Seconds(), 100*fleet.cpu[0]/cpu)
}

func (b *bench) printStep(s step, cpu []float64) {
	fmt.Printf("| %s | %.1f s |", s.name, s.wall.Seconds())
	for _, seconds := range cpu {
		fmt.Printf(" %.1f s |", seconds)
	}
	fmt.Println(strings.Repeat(" |", 1+len(b.nodes)-len(cpu)))
}

func (b *bench) printMemory() error {
	fmt.Print("\n| Process | Peak resident memory |\n|---|--:|\n")
	for _, n := range b.nodes {
		peak, err := meter.TakePeak(n.cmd.Process.Pid)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d MB |\n", n.name, peak/1e6)
	}
	return nil
}
