package grammar

// slab hands out small slices of a large one.
type slab[T any] []T

// take returns an empty slice with room for n.
func (s *slab[T]) take(n int) []T {
	if len(*s) < n {
		*s = make([]T, max(n, 256))
	}
	room := (*s)[:0:n]
	*s = (*s)[n:]
	return room
}

func (s *slab[T]) put(value T) *T { return &append(s.take(1), value)[0] }

// add is append, for a slice that seldom grows past one.
func (s *slab[T]) add(list []T, value T) []T {
	if list == nil {
		list = s.take(1)
	}
	return append(list, value)
}
