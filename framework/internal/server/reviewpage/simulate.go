package reviewpage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nluhost/nluhost/framework/labelling/review"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

const (
	// groupShare is the most of its budget that the simulated reviewer spends on groups.
	groupShare = 0.6
	// round is how many lines it takes from the queue between refits. A person gets a refit after each.
	round = 25
)

// reviewer knows what a person knows: the right label of a line, once it has read it.
type reviewer struct {
	client *http.Client
	url    string
	truth  map[string]nlu.Example
	// read counts the lines that the API has shown it.
	read, budget int
	report       sdk.Reporter
}

// answers finds the first example with an intent by its key.
func answers(truth *nlu.Dataset) map[string]nlu.Example {
	found := map[string]nlu.Example{}
	for _, example := range slices.Backward(truth.Examples) {
		if example.Intent != "" {
			found[review.Key(example.Text)] = example
		}
	}
	return found
}

// LogFor returns the texts of data and nothing else of it, for a simulation that answers from truth.
func LogFor(data, truth *nlu.Dataset) (*nlu.Dataset, error) {
	log, known, answerable := &nlu.Dataset{Language: data.Language}, answers(truth), false
	for _, example := range data.Examples {
		log.Examples = append(log.Examples, nlu.Example{Text: example.Text})
		answerable = answerable || known[review.Key(example.Text)].Intent != ""
	}
	if !answerable {
		return nil, errors.New("it has an intent for no utterance of the log; name data that labels the same texts")
	}
	return log, nil
}

// Simulate reviews through the API, answering from true labels, until it has read budget utterances or there
// are no more. It labels the most typical line of each group, and then follows the queue. A line that the truth
// lacks is discarded.
func Simulate(ctx context.Context, r *review.Review, truth *nlu.Dataset, budget int, report sdk.Reporter) error {
	listener, err := Listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	v := &reviewer{
		// The zero Transport uses no proxy.
		client: &http.Client{Transport: &http.Transport{}}, url: "http://" + listener.Addr().String() + "/api/",
		truth: answers(truth), budget: budget, report: report,
	}
	serving, stop := context.WithCancel(ctx)
	var running errgroup.Group
	running.Go(func() error { return Serve(serving, listener, r) })
	err = v.review(ctx)
	v.client.CloseIdleConnections()
	stop()
	return errors.Join(err, running.Wait())
}

func (v *reviewer) review(ctx context.Context) error {
	var list groupList
	if err := v.call(ctx, "groups", nil, &list); err != nil {
		return err
	}
	var typical []review.Line
	for _, group := range list.Groups[:min(len(list.Groups), int(groupShare*float64(v.budget)))] {
		var shown lineList
		if err := v.call(ctx, "groups/"+group.ID+"?count=1", nil, &shown); err != nil {
			return err
		}
		typical = append(typical, shown.Lines...)
	}
	if err := v.judge(ctx, typical); err != nil {
		return err
	}
	for v.read < v.budget {
		var shown lineList
		err := v.call(ctx, fmt.Sprint("queue?wait&count=", min(round, v.budget-v.read)), nil, &shown)
		if err != nil || len(shown.Lines) == 0 {
			return err
		}
		if err := v.judge(ctx, shown.Lines); err != nil {
			return err
		}
	}
	return nil
}

func (v *reviewer) judge(ctx context.Context, lines []review.Line) error {
	if len(lines) == 0 {
		return nil
	}
	d := review.Decision{Kind: review.Judge}
	for _, line := range lines {
		label := review.Label{Text: line.Text, Discard: true}
		if example := v.truth[review.Key(line.Text)]; example.Intent != "" {
			label = review.LabelOf(example)
		}
		d.Labels = append(d.Labels, label)
	}
	v.read += len(lines)
	v.report.Progress("reviewing", v.read, v.budget)
	return v.call(ctx, "decisions", &d, new(review.Status))
}

// call posts a decision, or with none gets a path, and reads the answer into result.
func (v *reviewer) call(ctx context.Context, path string, d *review.Decision, result any) error {
	method, body := http.MethodGet, io.Reader(nil)
	if d != nil {
		encoded, err := json.Marshal(d)
		if err != nil {
			return err
		}
		method, body = http.MethodPost, bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, v.url+path, body)
	if err != nil {
		return err
	}
	response, err := v.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		f := failure{response.Status}
		_ = json.NewDecoder(response.Body).Decode(&f) // otherwise the status says it
		return fmt.Errorf("the review refused the simulated reviewer: %s", f.Error)
	}
	return json.NewDecoder(response.Body).Decode(result)
}
