package cli

import (
	"github.com/spf13/cobra"

	"github.com/nluhost/nluhost/framework/labelling"
)

// addLogFlags adds the flags of a command that reads logs with labelling.Read.
func addLogFlags(cmd *cobra.Command) *labelling.ReadOptions {
	o := &labelling.ReadOptions{}
	cmd.Flags().StringVar(&o.TextColumn, "text-column", "", "the `name` of the column or JSON key that has the text")
	cmd.Flags().StringVar(&o.Speaker, "speaker", "", "take only the turns whose speaker or role is this `name`")
	cmd.Flags().BoolVar(&o.KeepPersonalData, "keep-personal-data", false,
		"do not replace e-mail addresses, phone numbers and card numbers")
	return o
}
