package transformer

import (
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// feedForward widens each row, bends it, and narrows it again.
func feedForward[N any](r nn.Runner[N], up, down *dense, x N) N {
	return r.Apply(down, r.Apply(gelu{}, r.Apply(up, x)))
}

type gelu struct{ nn.NoParams }

// InPlace implements nn.InPlaceLayer.
func (gelu) InPlace() {}

func (gelu) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	kernel.GELU(out.Data, in[0].Data)
}

func (gelu) Backward(p *nn.Pass) { kernel.GELUGrad(p.DIn[0].Data, p.DOut.Data, p.In[0].Data) }
