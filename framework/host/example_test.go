package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/builtin"
)

// modelFile is trained once, for the examples that load a model.
var modelFile string

func TestMain(m *testing.M) {
	host.Init(builtin.Plugins()...)
	dir := must(os.MkdirTemp("", "nluhost-example"))
	defer os.RemoveAll(dir)
	modelFile = filepath.Join(dir, "travel.nlu")
	ctx := context.Background()
	var h host.Host
	trained := must(h.Train(ctx, must(h.LoadConfig(ctx, "")), must(h.TrainingData(ctx, "../../examples/travel"))))
	if err := trained.Save(modelFile); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A program first calls host.Init(builtin.Plugins()...) at the top of main.
func Example() {
	ctx := context.Background()
	var h host.Host
	model, err := h.Load(ctx, modelFile)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	frame, err := model.Parse(ctx, "book a flight from Boston to Denver")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Intent.Name)
	for _, slot := range frame.Slots {
		fmt.Println(slot.Entity, slot.Role, slot.Value)
	}
	// Output:
	// book_flight
	// city from Boston
	// city to Denver
}

func ExampleModel_ParseBatch() {
	ctx := context.Background()
	model := must(new(host.Host).Load(ctx, modelFile))
	defer model.Close()

	frames := must(model.ParseBatch(ctx, []host.Request{
		{Text: "hello there"},
		{Text: "cancel my booking", Context: nlu.Context{Intents: []string{"cancel_booking", "greet"}}},
	}))
	for _, frame := range frames {
		fmt.Println(frame.Intent.Name)
	}
	// Output:
	// greet
	// cancel_booking
}

func ExampleHost_Train() {
	ctx := context.Background()
	var h host.Host
	config := must(h.LoadConfig(ctx, "builtin:default", "seed=7"))
	trained := must(h.Train(ctx, config, must(h.TrainingData(ctx, "../../examples/travel"))))
	model := must(h.Start(ctx, trained))
	defer model.Close()

	test := must(h.TestData(ctx, "../../examples/travel/tests"))
	scores := must(model.Evaluate(ctx, test.Examples))
	fmt.Println("most intents are right:", scores.Intents.Accuracy > 0.8)
	// Output: most intents are right: true
}
