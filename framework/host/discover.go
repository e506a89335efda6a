package host

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/nluhost/nluhost/framework/internal/config"
	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// manyUtterances is where memory starts to matter more than the time to collect it.
const manyUtterances = 100_000

// DiscoverOptions says what to look for. The zero value leaves every choice to the config.
type DiscoverOptions struct {
	// Dims are the numbers of dimensions to fit polytopes in.
	Dims []int
	// Groups is the number of groups to sort the utterances into.
	Groups int
}

// Discover runs the config's discovery stages on the texts of the data's examples. Their labels are
// not passed on, to those or to the featurizers. One stage may give the groups, and another the polytopes.
func (h *Host) Discover(
	ctx context.Context, c *Config, data *nlu.Dataset, options DiscoverOptions,
) (*nlu.Discovery, error) {
	stages := c.stagesOf(wire.Discovery)
	if len(stages) == 0 {
		return nil, fmt.Errorf("%s has no stage under discovery, and discover needs one", c.Name)
	}
	outOfRange := func(n int) bool { return n < 1 || n > math.MaxInt32 }
	if slices.ContainsFunc(options.Dims, outOfRange) || options.Groups != 0 && outOfRange(options.Groups) {
		return nil, fmt.Errorf("cannot look for %v dimensions and %d groups: the numbers must be positive",
			options.Dims, options.Groups)
	}
	h, utterances := h.With(c), len(data.Examples)
	raw := *data
	raw.Examples = make([]nlu.Example, len(data.Examples))
	for i := range raw.Examples {
		raw.Examples[i].Text = data.Examples[i].Text
	}
	job, err := newJob(c, &raw)
	if err != nil {
		return nil, err
	}
	job.Intents, job.Groups = nil, uint32(options.Groups)
	for _, dims := range options.Dims {
		job.Dims = append(job.Dims, uint32(dims))
	}
	// Reading and sending leave garbage of several times the data's size, which the idle host would
	// keep just when the plugin needs the memory. Its first news shows that it has the job.
	release := sync.OnceFunc(debug.FreeOSMemory)
	report := func(e sdk.Event) {
		if utterances >= manyUtterances {
			release()
		}
		if h.Report != nil {
			h.Report(e)
		}
	}
	found := make([]*nlu.Discovery, len(stages))
	_, err = h.runStages(ctx, c, job, stages,
		func(ctx context.Context, i int, p *supervisor.Process, job supervisor.Job) (err error) {
			job.Report = report
			found[i], err = p.Discover(ctx, job)
			return err
		})
	if err != nil {
		return nil, err
	}
	return joinDiscoveries(stages, found)
}

// joinDiscoveries takes the groups from the stage that has some, and the polytopes likewise.
func joinDiscoveries(stages []config.Stage, found []*nlu.Discovery) (*nlu.Discovery, error) {
	all := found[0]
	for i, next := range found[1:] {
		twice := func(part string) error {
			return fmt.Errorf("discovery %q gives %s, and so does another stage; set one of them to null",
				stages[i+1].Name, part)
		}
		if len(next.Groups) > 0 {
			if len(all.Groups) > 0 {
				return nil, twice("groups")
			}
			all.Groups, all.Assignments = next.Groups, next.Assignments
		}
		if len(next.Polytopes) > 0 {
			if len(all.Polytopes) > 0 {
				return nil, twice("polytopes")
			}
			all.Polytopes, all.Projection = next.Polytopes, next.Projection
		}
		all.Classes = append(all.Classes, next.Classes...)
	}
	return all, nil
}
