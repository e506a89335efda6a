package grammar

import "math"

// apply runs a rule on the items that it matched, which cover the atoms from start to end.
func (c *Chart) apply(r *rule, parts []int32, start, end int32, v *Value) bool {
	for _, s := range r.steps {
		n := s.constant
		var part *Value
		var id int32
		if s.consumes {
			id, parts = parts[0], parts[1:]
			part = c.Value(int(id))
			n = part.N
			v.doubt = v.doubt || part.doubt
			if s.bounded && (n < s.low || n > s.high) {
				return false
			}
		}
		ok := true
		switch s.op {
		case opMerge:
			ok = v.merge(part)
		case opAdd:
			v.N += n
		case opMultiply:
			v.N *= n
		case opDivide:
			v.N, ok = v.N/n, n != 0
		case opNumber:
			v.N, v.set = n, v.set|counted
		case opStore:
			if s.field >= From {
				n = float64(id)
			}
			ok = (s.field != Rest || part.Get(Unit) < v.Get(Unit)) && v.store(s.field, n)
		case opClock:
			ok = v.store(Hour, math.Floor(n/100)) && v.store(Minute, math.Mod(n, 100))
		case opPut:
			ok = !v.Has(s.field)
			v.Put(s.field, int(n))
		case opBeside, opApart:
			found := s.after && c.startsWith(end, s.symbols) || !s.after && c.endsWith(start, s.symbols)
			ok = found == (s.op == opBeside)
		case opDoubt:
			v.doubt = true
		}
		if !ok {
			return false
		}
	}
	return true
}

// store sets a field, unless it is set already or cannot hold n.
func (v *Value) store(f Field, n float64) bool {
	if v.Has(f) || f < From && !f.holds(n) {
		return false
	}
	v.Put(f, int(n))
	return true
}
