//go:build !unix

package main

import (
	"math"
	"os"
)

func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }
