package transformer

import (
	"errors"
	"fmt"

	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// Config is an encoder's shape, and how it is run.
type Config struct {
	Vocabulary int `json:"vocabulary"`
	Width      int `json:"width"`
	// Inner is the width inside the feed-forward network.
	Inner  int `json:"inner"`
	Heads  int `json:"heads"`
	Layers int `json:"layers"`
	// Window is the most pieces that attend to each other, those at the ends included.
	Window int `json:"window"`
	// Buckets is the number of MPNet's relative positions, and 0 for the others.
	Buckets int     `json:"buckets"`
	Epsilon float32 `json:"epsilon"`

	Pooling Pooling `json:"pooling"`
	// Normalize gives a text's vector unit length.
	Normalize bool `json:"normalize"`
	Lowercase bool `json:"lowercase"`
	// Prefix goes before every text.
	Prefix string `json:"prefix"`
	// Precision is that of the large matrices: nn.Int8 or nn.Float32.
	Precision nn.Precision `json:"precision"`
}

// The limits are several times those of the largest encoders of the family.
const (
	maxVocabulary = 1 << 20
	maxWidth      = 4096
	maxLayers     = 48
	// maxWindow also bounds attention's cost for each piece. A model that could take more reads in windows of this.
	minWindow, maxWindow = 8, 512
	mpnetBuckets         = 32
)

func (c *Config) check() error {
	for _, size := range []struct {
		what               string
		value, least, most int
	}{
		{"vocabulary", c.Vocabulary, 1, maxVocabulary},
		{"hidden size", c.Width, 2, maxWidth},
		{"intermediate size", c.Inner, 1, 4 * maxWidth},
		{"number of attention heads", c.Heads, 1, c.Width},
		{"number of layers", c.Layers, 1, maxLayers},
		{"longest sequence", c.Window, minWindow, maxWindow},
	} {
		if size.value < size.least || size.value > size.most {
			return fmt.Errorf("the %s is %d, and must be from %d to %d", size.what, size.value, size.least, size.most)
		}
	}
	switch {
	case c.Width%c.Heads != 0:
		return fmt.Errorf("%d attention heads cannot share a hidden size of %d", c.Heads, c.Width)
	case c.Buckets != 0 && c.Buckets != mpnetBuckets:
		return fmt.Errorf("it has %d relative attention buckets, and only %d are supported", c.Buckets, mpnetBuckets)
	case !(c.Epsilon > 0 && c.Epsilon < 1):
		return fmt.Errorf("the layer norm's epsilon is %g, and must be between 0 and 1", c.Epsilon)
	case c.Pooling != Mean && c.Pooling != CLS && c.Pooling != Max:
		return errors.New("the pooling must be one of mean, cls and max")
	case c.Precision != nn.Int8 && c.Precision != nn.Float32:
		return errors.New("the precision must be int8 or float32")
	}
	return nil
}

// maxStoredBytes leaves room under the gibibyte that a plugin may hand to the host.
const maxStoredBytes = 960 << 20

func (c *Config) checkSize() error {
	size, advice := c.Width*(c.Vocabulary+c.Layers*(4*c.Width+2*c.Inner)), "use a smaller model"
	if c.Precision == nn.Float32 {
		size, advice = 4*size, "set precision to int8"
	}
	if size > maxStoredBytes {
		return fmt.Errorf("in %s it would take %d MB, and the limit is %d MB; %s",
			c.Precision, size>>20, maxStoredBytes>>20, advice)
	}
	return nil
}
