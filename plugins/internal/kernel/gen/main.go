// Command gen writes the kernel package's assembly. It is a module of its own so that avo stays
// out of the product's dependencies.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("amd64,!noasm")
	for _, s := range []isa{{"AVX512", 16, 4}, {"AVX2", 8, 2}} {
		s.tiles()
		s.vectors()
		s.sumRows()
		s.doubles()
		s.int8Kernels()
		s.activations()
	}
	transpose()
	sse2()
	writeConstants()
	Generate()
}
