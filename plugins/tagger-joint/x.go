package joint

var X = map[string]float64{}

func x(name string, value float64) float64 {
	if v, ok := X[name]; ok {
		return v
	}
	return value
}
