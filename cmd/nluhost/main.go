// Command nluhost turns what people say into intents and slots.
package main

import (
	"os"

	"github.com/nluhost/nluhost/framework/cli"
	"github.com/nluhost/nluhost/plugins/builtin"
)

func main() { os.Exit(cli.Main(builtin.Plugins()...)) }
