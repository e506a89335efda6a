// Command tiny writes a tiny encoder into the folder that it is given, for the end-to-end tests.
package main

import (
	"log"
	"os"

	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

func main() {
	if err := transformertest.New(32, 32).Write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
