// Command embedder is a user's program: it loads a model and parses from many goroutines.
//
// Usage: embedder MODEL [NLUHOST]. Without NLUHOST it serves the built-in plugins itself.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/plugins/builtin"
)

func main() {
	var h host.Host
	if len(os.Args) == 3 {
		h.Executable = os.Args[2]
	} else {
		host.Init(builtin.Plugins()...)
	}
	ctx := context.Background()
	model, err := h.Load(ctx, os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			frame, err := model.Parse(ctx, "book a flight to Denver")
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(frame.Intent.Name, frame.Slots[0].Value)
		})
	}
	callers.Wait()
}
