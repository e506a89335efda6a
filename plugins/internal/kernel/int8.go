package kernel

import (
	"math"
	"unsafe"
)

const (
	// panel is the number of columns of weights that are stored together, and step the number of rows:
	// the four bytes that VPDPBUSD and SDOT multiply and add in one lane.
	panel, step = 64, 4
	// largest8 leaves out -128, which has no opposite.
	largest8 = 127
	// columnFacts is how many numbers Weights.Columns has for a column.
	columnFacts = 3
	// mostTileRows is that of any level.
	mostTileRows = 6
)

// int8Tile sets some rows of c to base + scale*columnScale*(a·w) + offset*columnSum, for as many columns
// of a panel as its level's width. Scales has each row's scale and offset, and columns starts at
// the tile's place in Weights.Columns. Meanwhile it asks the cache for what lies at ahead.
type int8Tile func(c, base, columns, scales *float32, a, w, ahead *byte, steps, lda, ldc, ldBase int)

// int8Level is one form of the product of bytes. Every form gives the same sums.
type int8Level struct {
	// tiles is by the number of rows, from 1.
	tiles []int8Tile
	width int
	// zero is the byte that stands for the middle of an activation's range: 128 if they are unsigned.
	zero float32
	// round takes a multiple of 16 values.
	round func(dst []byte, x []float32, a, b float32)
}

var int8s = int8LevelFor(active.name)

// Weights is a matrix in signed bytes, with a scale for each column. Its layout is the same on every processor.
type Weights struct {
	Rows, Cols int
	// Values has, for each panel of columns and each step of rows, each column's bytes. Both are padded with zeros.
	Values []byte
	// Columns has, for each panel, its columns' scales, their sums, and the sizes of their negative bytes, summed.
	Columns []float32
}

// WeightsSize returns the lengths of Values and Columns for a shape.
func WeightsSize(rows, cols int) (values, columns int) {
	return roundUp(rows, step) * roundUp(cols, panel), columnFacts * roundUp(cols, panel)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// QuantizeWeights takes the matrix's transpose, as PyTorch stores it: a row for each column.
func QuantizeWeights(transposed Matrix) Weights {
	w := Weights{Rows: transposed.Cols, Cols: transposed.Rows}
	values, columns := WeightsSize(w.Rows, w.Cols)
	w.Values, w.Columns = make([]byte, values), make([]float32, columns)
	column := make([]byte, roundUp(w.Rows, step))
	for j := range w.Cols {
		scale, sum, negative := QuantizeRow(column[:w.Rows], transposed.Row(j)), 0, 0
		to := w.Values[j/panel*panel*len(column)+j%panel*step:]
		for k := 0; k < len(column); k += step {
			*(*[step]byte)(to[k*panel:]) = [step]byte(column[k:])
		}
		for _, b := range column {
			value := int(int8(b))
			sum, negative = sum+value, negative-value&(value>>8)
		}
		own := w.Columns[j/panel*columnFacts*panel+j%panel:]
		own[0], own[panel], own[2*panel] = scale, scale*float32(sum), float32(negative)
	}
	return w
}

// QuantizeRow sets dst to signed bytes which, times the scale that it returns, are about x.
func QuantizeRow(dst []byte, x []float32) (scale float32) {
	low, high := activations.extremes(x[:len(dst)])
	scale = stepSize(max(-low, high))
	round8(dst, x, 1/scale, 0)
	return scale
}

// stepSize is what one step of a byte stands for, in a range of so much to either side.
func stepSize(reach float32) float32 {
	// A row of equal values has no range, and a tiny one would make denormal numbers.
	const least = 1e-20
	return max(reach/largest8, least)
}

// DequantizeRow is the inverse of QuantizeRow.
func DequantizeRow(dst []float32, x []byte, scale float32) {
	for i, b := range x[:len(dst)] {
		dst[i] = float32(int8(b)) * scale
	}
}

func round8(dst []byte, x []float32, a, b float32) {
	whole := len(dst) &^ 15
	if whole > 0 {
		int8s.round(dst[:whole], x[:whole], a, b)
	}
	roundPortable(dst[whole:], x[whole:], a, b)
}

// Activations is a matrix in bytes, with a scale and an offset for each row, so that no row's product
// depends on the others. The zero value is ready, and its memory is reused.
type Activations struct {
	rows, cols, stride int
	values             []byte
	scales             []float32
	scaled             Matrix
}

func (q *Activations) resize(rows, cols int) {
	q.scaled.Resize(1, cols)
	q.rows, q.cols, q.stride = rows, cols, roundUp(cols, panel)
	if len(q.values) < rows*q.stride {
		q.values = make([]byte, 2*rows*q.stride)
	}
	if len(q.scales) < 2*rows {
		q.scales = make([]float32, 4*rows)
	}
}

// setRow quantises one row over its own range, which need not be even about zero: GELU's is far from it.
func (q *Activations) setRow(i int, x []float32) {
	low, high := activations.extremes(x[:q.cols])
	// The middle is rounded too, so a range that is tiny beside it must be widened, or a byte would overflow.
	const rounding = 1e-4
	middle := (low + high) / 2
	scale := stepSize((high-low)/2 + rounding*max(middle, -middle))
	round8(q.values[i*q.stride:][:q.cols], x, 1/scale, int8s.zero-middle/scale)
	q.scales[2*i], q.scales[2*i+1] = scale, middle-scale*int8s.zero
}

// Set quantises a matrix, with each column times its factor if there are factors.
func (q *Activations) Set(x Matrix, factors []float32) {
	q.resize(x.Rows, x.Cols)
	for i := range x.Rows {
		row := x.Row(i)
		if factors != nil {
			Mul(q.scaled.Data, row, factors)
			row = q.scaled.Data
		}
		q.setRow(i, row)
	}
}

// Repeat returns a matrix whose every row is the given one, such as a bias.
func Repeat(row []float32, rows int) Matrix { return Matrix{rows, len(row), 0, row} }

// Product8 sets c to base + a·w. Base may be c itself.
func Product8(c, base Matrix, a *Activations, w *Weights) {
	c.need(a.rows, w.Cols)
	base.need(a.rows, w.Cols)
	if values, columns := WeightsSize(a.cols, c.Cols); len(w.Values) != values || len(w.Columns) != columns {
		panic("kernel: the weights do not fit the activations")
	}
	l, steps := int8s, roundUp(a.cols, step)/step
	size := steps * step * panel
	for j := 0; j < c.Cols; j += l.width {
		values := w.Values[j/panel*size+j%panel*step:]
		columns := &w.Columns[j/panel*columnFacts*panel+j%panel]
		// Each tile asks for a part of the next panel: a half, or with narrower tiles an eighth.
		part := size * l.width / panel / 2
		next := (j/panel+1)*size + j%panel*size/panel
		for i, turn := 0, 0; i < c.Rows; turn++ {
			rows := share(c.Rows-i, len(l.tiles))
			ahead := &w.Values[min(next+turn%2*part, len(w.Values)-part)]
			if j+l.width <= c.Cols {
				l.tiles[rows-1](&c.Data[i*c.Stride+j], &base.Data[i*base.Stride+j], columns, &a.scales[2*i],
					&a.values[i*a.stride], &values[0], ahead, steps, a.stride, c.Stride, base.Stride)
			} else {
				var edge [mostTileRows * panel]float32
				l.tiles[rows-1](&edge[0], &edge[0], columns, &a.scales[2*i],
					&a.values[i*a.stride], &values[0], ahead, steps, a.stride, panel, panel)
				for r := range rows {
					Add(edge[r*panel:][:c.Cols-j], base.Row(i + r)[j:])
					copy(c.Row(i + r)[j:], edge[r*panel:])
				}
			}
			i += rows
		}
	}
}

var portableInt8 = int8Level{tiles: []int8Tile{tilePortable}, width: panel, round: roundPortable}

func roundPortable(dst []byte, x []float32, a, b float32) {
	for i := range dst {
		dst[i] = byte(int32(math.RoundToEven(float64(a*x[i] + b))))
	}
}

func tilePortable(c, base, columns, scales *float32, a, w, _ *byte, steps, _, _, _ int) {
	var sums [panel]int32
	x := unsafe.Slice((*[step]int8)(unsafe.Pointer(a)), steps)
	for k, weights := range unsafe.Slice((*[panel][step]int8)(unsafe.Pointer(w)), steps) {
		x0, x1, x2, x3 := int32(x[k][0]), int32(x[k][1]), int32(x[k][2]), int32(x[k][3])
		for j := range weights {
			four := &weights[j]
			sums[j] += x0*int32(four[0]) + x1*int32(four[1]) + x2*int32(four[2]) + x3*int32(four[3])
		}
	}
	out, from := unsafe.Slice(c, panel), unsafe.Slice(base, panel)
	column, row := unsafe.Slice(columns, 2*panel), unsafe.Slice(scales, 2)
	for j, sum := range sums {
		out[j] = from[j] + row[1]*column[panel+j] + row[0]*(column[j]*float32(sum))
	}
}
